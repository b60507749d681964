apiVersion: apps/v1
kind: Deployment
metadata:
  name: tiltyard-nginx
spec:
  replicas: 2
  selector:
    matchLabels: {app: tiltyard-nginx}
  template:
    metadata:
      labels: {app: tiltyard-nginx}
    spec:
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, runAsUser: 101}
      containers:
        - name: nginx
          image: nginx:1.28-alpine
          command:
            - sh
            - -ec
            - |
              cp /etc/tiltyard/nginx.conf /tmp/
              awk -f /etc/tiltyard/nodes.awk /etc/resolv.conf > /tmp/nodes.conf
              exec nginx -e stderr -c /tmp/nginx.conf -g "daemon off;"
          ports:
            - {name: http, containerPort: 8080}
          readinessProbe:
            tcpSocket: {port: http}
          resources:
            requests: {cpu: 250m, memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: settings, mountPath: /etc/tiltyard}
            - {name: scratch, mountPath: /tmp}
      volumes:
        - {name: settings, configMap: {name: tiltyard-nginx}}
        - {name: scratch, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: tiltyard
spec:
  type: LoadBalancer
  # Keeps each client's own address, which the limits count by.
  externalTrafficPolicy: Local
  selector: {app: tiltyard-nginx}
  ports:
    - {port: 80, targetPort: http}
