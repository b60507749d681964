# kubectl create secret generic tiltyard-redis --from-literal=password="$(openssl rand -hex 24)"
# kubectl apply --kustomize deploy
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - kubernetes/nginx.yaml
  - kubernetes/nodes.yaml
  - kubernetes/redis.yaml
configMapGenerator:
  - name: tiltyard-nginx
    files: [nginx.conf, kubernetes/nodes.awk]
  - name: tiltyard-redis
    files: [redis.conf]
images:
  - name: tiltyard
    # Set newName to where you pushed the image.
    newTag: 0.1.0
