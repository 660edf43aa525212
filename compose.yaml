# One rack: the phones on this machine's USB ports. docs/fleet/kubernetes.md lists the variables for .env.
#   docker compose --profile standalone up --detach    with a coordinator and Redis of its own
#   docker compose up --detach                         as part of a fleet elsewhere
name: tapswarm

x-service: &service
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local}

x-ready: &ready
  test: [CMD, /usr/bin/curl, --fail, --silent, "http://127.0.0.1:9464/readyz"]
  interval: 10s
  start_period: 30s

services:
  adb:
    <<: *service
    image: tapswarm:0.1.0
    build: {context: ., target: cpu}
    entrypoint: [tini, --, adb]
    command: [-a, -L, "tcp:5037", server, nodaemon]
    environment:
      HOME: /var/lib/adb
      ADB_LOCAL_TRANSPORT_MAX_PORT: "0"
    # Root owns USB devices, whose major number is 189.
    user: "0:0"
    working_dir: /
    device_cgroup_rules: ["c 189:* rw"]
    read_only: true
    tmpfs: [/tmp]
    volumes: ["/dev/bus/usb:/dev/bus/usb", "adb-key:/var/lib/adb"]
    # adb has no authentication, so only the host worker shares its network.
    networks: [adb]
    healthcheck:
      test: [CMD, adb, -L, "tcp:127.0.0.1:5037", devices]
      interval: 10s

  host:
    <<: *service
    image: tapswarm:0.1.0
    # The adb service builds it.
    pull_policy: never
    command: [host, --state-dir=/var/lib/tapswarm, "--metrics-listen=127.0.0.1:9464"]
    environment:
      ADB_SERVER_SOCKET: tcp:adb:5037
      TAPSWARM_NAME: ${RACK_NAME:?name this rack in .env}
      TAPSWARM_COORDINATOR: ${COORDINATOR_URL:-http://coordinator:7420}
      TAPSWARM_TOKEN: ${HOST_TOKEN:?put a token of 16 characters or more in .env}
      TAPSWARM_REDIS: ${REDIS_URL:-redis://redis:6379}
      TAPSWARM_REDIS_PASSWORD: ${REDIS_PASSWORD:?put a password in .env}
    # Any other TAPSWARM_* variable of a host.
    env_file: [{path: host.env, required: false}]
    read_only: true
    tmpfs: [/tmp]
    volumes: ["spool:/var/lib/tapswarm"]
    networks: [adb, default]
    # So that adb is stopped only after the drain.
    depends_on: [adb]
    stop_grace_period: 40s
    healthcheck: *ready

  coordinator:
    <<: *service
    profiles: [standalone]
    image: tapswarm:0.1.0
    pull_policy: never
    command:
      - coordinator
      - --listen=0.0.0.0:7420
      - --tokens=/etc/tapswarm/tokens.toml
      - --artifacts=/var/lib/tapswarm
      - --metrics-listen=127.0.0.1:9464
    environment:
      TAPSWARM_REDIS: redis://redis:6379
      TAPSWARM_REDIS_PASSWORD: ${REDIS_PASSWORD}
    # Compose cannot put this into a read-only container.
    configs: [{source: tokens, target: /etc/tapswarm/tokens.toml}]
    volumes: ["artifacts:/var/lib/tapswarm"]
    ports: ["${LISTEN:-127.0.0.1:7420}:7420"]
    depends_on: [redis]
    healthcheck: *ready

  redis:
    <<: *service
    profiles: [standalone]
    image: redis:7.2-alpine
    user: redis
    command: [redis-server, --bind, 0.0.0.0, --port, "6379", --dir, /data, --appendonly, "yes", --requirepass, "${REDIS_PASSWORD}"]
    read_only: true
    volumes: ["redis:/data"]

configs:
  tokens:
    content: |
      [[tokens]]
      token = "${OPERATOR_TOKEN:-}"
      role = "operator"

      [[tokens]]
      token = "${HOST_TOKEN}"
      role = "host"

networks:
  adb:

volumes:
  adb-key:
  artifacts:
  redis:
  spool:
