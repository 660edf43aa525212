# Two pools of rack nodes, with Redis, Kafka and S3 outside the release. It needs the Prometheus
# Operator, KEDA, and the Secrets that it names. Replace every name and address.
image:
  repository: registry.example/tapswarm

access:
  existingSecret: tapswarm-access

redis:
  url: rediss://redis.example:6380
  ca: {secret: tapswarm-redis}
  coordinator:
    user: tapswarm-coordinator
    password: {secret: tapswarm-redis}
  host:
    user: tapswarm-host
    password: {secret: tapswarm-redis}

kafka:
  brokers: [kafka.example:9093]
  tls: true
  ca: {secret: tapswarm-kafka}
  user: tapswarm
  password: {secret: tapswarm-kafka}

artifacts:
  url: s3://ci-artifacts/tapswarm
  region: eu-west-1
  existingSecret: tapswarm-s3

coordinator:
  replicas: 3
  settings:
    retention: 30days
    max_apk_mib: 1024
  tls:
    existingSecret: tapswarm-tls
    ca: {secret: tapswarm-tls}
  service:
    type: LoadBalancer
    # These keep it off the internet on AWS, Google Cloud and Azure. Keep your own cloud's.
    annotations:
      service.beta.kubernetes.io/aws-load-balancer-scheme: internal
      service.beta.kubernetes.io/aws-load-balancer-internal: "true"
      networking.gke.io/load-balancer-type: Internal
      service.beta.kubernetes.io/azure-load-balancer-internal: "true"
    loadBalancerSourceRanges: [10.0.0.0/8]
    externalTrafficPolicy: Local

host:
  pools:
    lab-a:
      nodeSelector: {rack: lab-a}
      labels: [lab-a]
    lab-b:
      nodeSelector: {rack: lab-b}
      labels: [lab-b, tablets]
  adb:
    key: {secret: tapswarm-adb}
  maxUnavailable: 10%
  settings:
    min_battery: 20
    max_temperature: 42.5
  pod:
    tolerations:
      - {key: rack, operator: Exists, effect: NoSchedule}

inference:
  autoscaling:
    by: lag
    prometheusUrl: http://prometheus-operated.monitoring:9090

telemetry:
  otlpEndpoint: http://collector.monitoring:4318

monitoring:
  serviceMonitor:
    enabled: true
  alerts:
    enabled: true
    runbookUrl: https://git.example/tapswarm/blob/main/docs/fleet/runbook.md
  dashboard:
    enabled: true

networkPolicy:
  clients:
    - ipBlock: {cidr: 10.0.0.0/8}
  scrapers:
    - &monitoring
      namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: monitoring}
  egress:
    enabled: true
    redis:
      - to: [{ipBlock: {cidr: 10.20.1.0/24}}]
        ports: [{port: 6380}]
    kafka:
      - to: [{ipBlock: {cidr: 10.20.2.0/24}}]
        ports: [{port: 9093}]
    artifacts:
      - ports: [{port: 443}]
    otlp:
      - to: [*monitoring]
        ports: [{port: 4318}]
