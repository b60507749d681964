# Turns a pod's /etc/resolv.conf into the nodes.conf that nginx.conf includes, which needs nginx 1.27.3 or later.
# nginx's resolver reads no resolv.conf, so it has to be given the DNS server and the Service's full name.
$1 == "nameserver" { servers = servers " " ($2 ~ /:/ ? "[" $2 "]" : $2) }
# The first is NAMESPACE.svc.CLUSTER_DOMAIN.
$1 == "search" { domain = $2 }
END {
    print "resolver" servers " valid=2s;"
    # SRV records give each node a name. `hash ... consistent` takes turns among the addresses of a single name.
    print "server tiltyard-ready-nodes." domain " service=http resolve max_fails=1 fail_timeout=2s;"
}
