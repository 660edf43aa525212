# docs/kubernetes.md is the manual, and examples/ has whole files to start from.
# `{secret, key}` names a key of a Secret that exists in the release's namespace.

fullnameOverride: ""

image:
  # Where you pushed the Dockerfile's targets.
  repository: tapswarm
  # By default the chart's appVersion.
  tag: ""
  # By default the tag, followed by -cuda.
  cudaTag: ""
  # By default the tag, followed by -jvm.
  jvmTag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

access:
  # Its keys are tokens.toml, host-token, metrics-token and, for the Job, submitter-token.
  # Without it, the chart draws tokens at the first install and keeps them.
  existingSecret: ""

redis:
  # redis://HOST[:PORT][/DATABASE], or rediss:// for TLS.
  url: ""
  ca: {secret: "", key: ca.crt}
  coordinator:
    user: ""
    password: {secret: "", key: coordinator-password}
  host:
    user: ""
    password: {secret: "", key: host-password}

kafka:
  # HOST:PORT each.
  brokers: []
  prefix: tapswarm
  # How many the requests topic has. Workers beyond that would sit idle.
  partitions: 12
  tls: false
  ca: {secret: "", key: ca.crt}
  user: ""
  password: {secret: "", key: password}
  mechanism: scram-sha-512

artifacts:
  # s3://BUCKET/PREFIX
  url: ""
  region: ""
  # For a store other than Amazon's.
  endpoint: ""
  # Trusted beside the system's authorities.
  ca: {secret: "", key: ca.crt}
  # Its keys are AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. Without it, the pod's role is used.
  existingSecret: ""
  # In place of S3: a claim that all coordinators can mount.
  existingClaim: ""

coordinator:
  replicas: 2
  maxUnavailable: 1
  # max_apk_mib, max_duration, max_campaigns, retention and lease_ttl.
  settings: {}
  tls:
    # Of the type kubernetes.io/tls.
    existingSecret: ""
    # The authority for hosts and the Job to trust, if not the system's.
    ca: {secret: "", key: ca.crt}
  # What hosts and the Job dial, if the certificate does not name the Service.
  url: ""
  service:
    type: ClusterIP
    port: 7420
    annotations: {}
    # For a LoadBalancer: the CIDRs that may connect.
    loadBalancerSourceRanges: []
    # For a LoadBalancer or a NodePort. Local keeps each client's address for the network policy.
    externalTrafficPolicy: ""
  serviceAccountAnnotations: {}
  resources:
    requests: {cpu: 500m, memory: 512Mi}
    limits: {memory: 4Gi}
  # Every role's `pod` takes annotations, labels, nodeSelector, tolerations, affinity,
  # priorityClassName, runtimeClassName, env, volumes and volumeMounts.
  pod: {}

host:
  # A DaemonSet for each, such as:
  #   lab-a: {nodeSelector: {rack: lab-a}, tolerations: [], labels: [lab-a], serials: []}
  pools: {}
  # Workers with simulated phones, which need no rack.
  simulated:
    replicas: 0
    phones: 10
    app: /usr/share/tapswarm/apps/synthetic-200.json.xz
  # Workers with JVM phones, which run real APKs and need no rack and no privilege.
  jvm:
    replicas: 0
    # For each worker.
    phones: 2
    labels: []
    autoscaling:
      # none, or queue, which needs KEDA and the ServiceMonitor.
      by: none
      minReplicas: 0
      maxReplicas: 10
      # How long a worker stays after the queue has stopped asking for it.
      idleSeconds: 600
      prometheusUrl: ""
      triggerAuthentication: ""
    # Lets apps reach whatever the pod can, such as a test back end.
    network: false
    # For nodes without Landlock. An app can then read the pod's tokens and use its network.
    unconfined: false
    # For the spool, APKs and their translations.
    stateSize: 20Gi
    # By default a worker asks for one core and 700Mi for each phone, and 512Mi for itself.
    resources: {}
    # Each key replaces that of host.pod.
    pod: {}
  # A folder on each rack node, for the spool and the node's adb key.
  statePath: /var/lib/tapswarm
  adb:
    # One key for all nodes, so that phones can move between them.
    key: {secret: "", key: adbkey}
    # The group that the nodes' udev rules give phones to. With 0, the adb server runs as root.
    usbGroup: 0
    resources:
      requests: {cpu: 100m, memory: 128Mi}
      limits: {memory: 1Gi}
  drainSeconds: 25
  # How many of a pool's nodes are upgraded at once.
  maxUnavailable: 1
  # max_spool_mib, min_battery, max_temperature, model_deadline, trace_ratio and, without
  # inference workers, bundle.
  settings: {}
  resources:
    requests: {cpu: 500m, memory: 512Mi}
    limits: {memory: 4Gi}
  pod: {}

inference:
  # Without workers, hosts run the model themselves and no Kafka is needed.
  enabled: true
  # cpu, or cuda, which takes the CUDA image and one nvidia.com/gpu.
  provider: cpu
  replicas: 2
  autoscaling:
    # none, cpu, or lag, which needs KEDA and the ServiceMonitor.
    by: none
    minReplicas: 2
    maxReplicas: 12
    cpuPercent: 60
    # Waiting requests for each worker.
    lag: 16
    prometheusUrl: ""
    # A KEDA TriggerAuthentication with a bearer token for that Prometheus.
    triggerAuthentication: ""
  # batch_size, batch_wait and bundle.
  settings: {}
  resources:
    requests: {cpu: "1", memory: 512Mi}
    limits: {memory: 4Gi}
  pod: {}

job:
  # A campaign file's text. Without it there is no Job.
  campaign: ""
  # Downloaded first, as the campaign's APK.
  apkUrl: ""
  # Change it to run the same campaign again.
  run: ""
  # Without it, the results are had with `tapswarm fetch`.
  resultsClaim: ""
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 2Gi}
  pod: {}

telemetry:
  logFormat: json
  # A collector's OTLP/HTTP address, such as http://collector.monitoring:4318
  otlpEndpoint: ""
  # Serves /metrics without the token.
  anonymousMetrics: false

monitoring:
  # This and the alerts need the Prometheus Operator.
  serviceMonitor:
    enabled: false
    interval: 15s
    labels: {}
  alerts:
    enabled: false
    # Where your people read docs/runbook.md.
    runbookUrl: ""
    # Names of alerts to leave out.
    without: []
    labels: {}
  # A ConfigMap for Grafana's sidecar.
  dashboard:
    enabled: false
    labels: {grafana_dashboard: "1"}

networkPolicy:
  enabled: true
  # Peers that may call coordinators, beside the release's own pods.
  clients:
    - namespaceSelector: {}
  # Peers that may read /metrics.
  scrapers:
    - namespaceSelector: {}
  egress:
    # Lets each role reach only DNS, the release's pods that it needs, and these NetworkPolicy rules.
    enabled: false
    redis: []
    kafka: []
    artifacts: []
    webhook: []
    otlp: []
    # For coordinator.url.
    coordinator: []
    # For a pool's serials that are HOST:PORT.
    phones: []
    # For job.apkUrl.
    apk: []
    # For the back ends of apps, with host.jvm.network.
    apps: []

# Brings one Redis, one Kafka and a volume for artifacts, none of them fit for production.
trial:
  enabled: false
  redisImage: redis:7.2-alpine
  kafkaImage: apache/kafka:4.1.1
  storageClass: ""
