apiVersion: apps/v1
kind: Deployment
metadata:
  name: tiltyard-nodes
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {app: tiltyard-node}
  template:
    metadata:
      labels: {app: tiltyard-node}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9100"
    spec:
      automountServiceAccountToken: false
      # They would be named TILTYARD_*, like the settings.
      enableServiceLinks: false
      # It includes the preStop hook's time.
      terminationGracePeriodSeconds: 65
      securityContext: {runAsNonRoot: true, runAsUser: 10001}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: tiltyard-node}
      containers:
        - name: node
          image: tiltyard
          env:
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: tiltyard-redis, key: password}
            - {name: TILTYARD_REDIS, value: "redis://:$(REDIS_PASSWORD)@tiltyard-redis:6379"}
            # Narrow it to your pods' network. The policy below lets only nginx reach the port.
            - {name: TILTYARD_TRUSTED_PROXY, value: "10.0.0.0/8,100.64.0.0/10,172.16.0.0/12,192.168.0.0/16"}
            - {name: TILTYARD_METRICS_HOST, value: 0.0.0.0}
          ports:
            - {name: http, containerPort: 8000}
            - {name: metrics, containerPort: 9100}
          startupProbe:
            httpGet: {path: /livez, port: metrics}
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /livez, port: metrics}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 2
          lifecycle:
            # The node serves until nginx has dropped it. A cluster's DNS may cache the list of nodes for 30 s.
            preStop:
              exec:
                command: [sleep, "35"]
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: scratch, mountPath: /tmp}
      volumes:
        - {name: scratch, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: tiltyard-ready-nodes
spec:
  # DNS then lists each ready node, and nginx chooses among them.
  clusterIP: None
  selector: {app: tiltyard-node}
  ports:
    - {name: http, port: 8000, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tiltyard-nodes
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: tiltyard-node}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tiltyard-nodes
spec:
  podSelector:
    matchLabels: {app: tiltyard-node}
  ingress:
    - from:
        - podSelector:
            matchLabels: {app: tiltyard-nginx}
      ports: [{port: 8000}]
    - ports: [{port: 9100}]
