# docs/fleet/kubernetes.md is the manual, and examples/ has whole files to start from.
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

# For every pod. Each role's `pod.securityContext` has the same keys, and goes on top.
securityContext:
  # Fields that replace the chart's own, of the pod's and of its containers' security contexts.
  pod: {}
  container: {}
  # Fields to leave out. OpenShift wants [runAsUser, runAsGroup, fsGroup].
  without: []

access:
  # Its keys are tokens.toml, host-token, metrics-token and, for the Job and the portal, submitter-token.
  # Without it, the chart draws tokens at the first install and keeps them.
  existingSecret: ""

redis:
  # redis://HOST[:PORT][/DATABASE], redis+sentinel://HOST:PORT[,HOST:PORT]/NAME or
  # redis+cluster://HOST:PORT[,HOST:PORT]. With TLS, each starts with rediss.
  url: ""
  ca: {secret: "", key: ca.crt}
  # The Sentinels' own, if they ask for one.
  sentinelPassword: {secret: "", key: sentinel-password}
  coordinator:
    user: ""
    password: {secret: "", key: coordinator-password}
  host:
    user: ""
    password: {secret: "", key: host-password}
  portal:
    user: ""
    password: {secret: "", key: portal-password}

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
  # plain, scram-sha-256, scram-sha-512 or oauthbearer.
  mechanism: scram-sha-512
  # For oauthbearer: where tokens are had, with user and password as the client's id and secret.
  tokenUrl: ""
  # Or else a file with a token, which you mount in host.pod and inference.pod.
  tokenFile: ""
  # A client certificate and its key.
  cert: {secret: "", key: tls.crt}
  key: {secret: "", key: tls.key}
  # librdkafka's properties, as KEY=VALUE lines.
  properties: {secret: "", key: kafka.properties}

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
  # max_apk_mib, max_duration, max_campaigns, retention, lease_ttl, max_connections, idle_timeout
  # and max_rate.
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
    # For a proxy that must be told. With a gateway and without TLS, it is kubernetes.io/h2c.
    appProtocol: ""
  # With a host, there is an Ingress. It has ingress-nginx's annotations, and yours on top.
  ingress:
    host: ""
    className: ""
    # Of the type kubernetes.io/tls. Without it, the controller's default certificate is served.
    tlsSecret: ""
    annotations: {}
  # With a host, there is an HTTPRoute of the Gateway API.
  gateway:
    host: ""
    # The Gateways' HTTPS listeners, as {name, namespace, sectionName}.
    parentRefs: []
    annotations: {}
    # With coordinator.tls: a ConfigMap whose ca.crt the Gateway trusts, if not the system's.
    caConfigMap: ""
  serviceAccountAnnotations: {}
  # Every role also requests ephemeral-storage for its emptyDirs, unless you set a request or a limit.
  resources:
    requests: {cpu: 500m, memory: 512Mi}
    limits: {memory: 4Gi}
  # Every role's `pod` takes annotations, labels, nodeSelector, tolerations, affinity,
  # priorityClassName, runtimeClassName, securityContext, env, volumes and volumeMounts.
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
    # Fields that replace this container's own. The other overrides for containers leave it alone.
    securityContext: {}
  # The same, for the container that hands statePath to the worker's user.
  ownFolders:
    securityContext: {}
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

# Lends the fleet's phones to testers, for one campaign.
portal:
  # A campaign file's text. Without it there is no portal.
  campaign: ""
  # These three are as the Job's.
  apkUrl: ""
  run: ""
  resultsClaim: ""
  # Signs links and codes. Without it, the chart draws one for each campaign and keeps it.
  key: {secret: "", key: portal.key}
  # min_time, min_screens, min_activities, min_log_lines, idle_limit, session_limit and reset_every.
  settings: {}
  # These two are as the coordinator's.
  ingress:
    host: ""
    className: ""
    tlsSecret: ""
    annotations: {}
  gateway:
    host: ""
    parentRefs: []
    annotations: {}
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
    # Where your people read docs/fleet/runbook.md.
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
  # The pods of the ingress controller or the Gateway. They may call the portal, and coordinators
  # that have an Ingress or a route.
  proxies: []
  # Peers that may read /metrics.
  scrapers:
    - namespaceSelector: {}
  egress:
    # Lets each role reach only DNS, the release's pods that it needs, and these NetworkPolicy rules.
    enabled: false
    # With Sentinel or a Cluster, for every Sentinel and every server.
    redis: []
    kafka: []
    # For kafka.tokenUrl.
    kafkaToken: []
    artifacts: []
    webhook: []
    otlp: []
    # For coordinator.url.
    coordinator: []
    # For a pool's serials that are HOST:PORT.
    phones: []
    # For job.apkUrl and portal.apkUrl.
    apk: []
    # For the back ends of apps, with host.jvm.network.
    apps: []

# Brings one Redis, one Kafka and a volume for artifacts, none of them fit for production.
trial:
  enabled: false
  redisImage: redis:7.2-alpine
  kafkaImage: apache/kafka:4.1.1
  storageClass: ""
  # For Redis and Kafka, as a role's pod.securityContext.
  securityContext: {}
