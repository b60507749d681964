# One Redis on a persistent volume. Play pauses while it restarts;
# docs/reference/clustering.md has the setups that do not.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: tiltyard-redis
spec:
  serviceName: tiltyard-redis
  replicas: 1
  selector:
    matchLabels: {app: tiltyard-redis}
  template:
    metadata:
      labels: {app: tiltyard-redis}
    spec:
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, runAsUser: 999, fsGroup: 999}
      containers:
        - name: redis
          image: redis:7.4-alpine
          command: [redis-server, /etc/tiltyard/redis.conf, --dir, /data, --requirepass, "$(REDISCLI_AUTH)"]
          env:
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef: {name: tiltyard-redis, key: password}
          ports:
            - {name: redis, containerPort: 6379}
          readinessProbe:
            exec:
              command: [sh, -c, "redis-cli ping | grep -q PONG"]
            periodSeconds: 2
          resources:
            requests: {cpu: 500m, memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: settings, mountPath: /etc/tiltyard}
            - {name: games, mountPath: /data}
      volumes:
        - {name: settings, configMap: {name: tiltyard-redis}}
  volumeClaimTemplates:
    - metadata:
        name: games
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: tiltyard-redis
spec:
  clusterIP: None
  selector: {app: tiltyard-redis}
  ports:
    - {port: 6379, targetPort: redis}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tiltyard-redis
spec:
  podSelector:
    matchLabels: {app: tiltyard-redis}
  ingress:
    - from:
        - podSelector:
            matchLabels: {app: tiltyard-node}
