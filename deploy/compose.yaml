# docker compose --file deploy/compose.yaml up --build, then open http://localhost:8080
name: tiltyard

x-node: &node
  # With no `image`, each service has a tag of its own. Two builds of one tag at once can fail.
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  environment:
    TILTYARD_REDIS: redis://redis:6379
    TILTYARD_TRUSTED_PROXY: 172.28.0.10
    # No port of a node is published, so only these networks can read the metrics.
    TILTYARD_METRICS_HOST: 0.0.0.0
  depends_on:
    redis:
      condition: service_healthy
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  ulimits:
    nofile: 65536
  restart: unless-stopped

services:
  nginx:
    image: nginx:1.28-alpine
    user: nginx
    ports: ["8080:8080"]
    volumes:
      - ./nginx.conf:/etc/nginx/nginx.conf:ro
      - ./nodes.conf:/etc/nginx/nodes.conf:ro
    depends_on: [node1, node2]
    networks:
      front:
        ipv4_address: 172.28.0.10
    cap_drop: [ALL]
    ulimits:
      nofile: 65536
    restart: unless-stopped

  # Their addresses are fixed, since nginx looks a name up only when it starts.
  node1:
    <<: *node
    networks:
      front:
        ipv4_address: 172.28.0.11
      store: {}

  node2:
    <<: *node
    networks:
      front:
        ipv4_address: 172.28.0.12
      store: {}

  redis:
    image: redis:7.4-alpine
    # It has no password: only the nodes share its network.
    command: [redis-server, /etc/redis/redis.conf, --protected-mode, "no"]
    volumes:
      - ./redis.conf:/etc/redis/redis.conf:ro
      - games:/data
    networks: [store]
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 2s
      start_period: 60s
    restart: unless-stopped

networks:
  front:
    ipam:
      config:
        - subnet: 172.28.0.0/24
  store:
    internal: true

volumes:
  games: {}
