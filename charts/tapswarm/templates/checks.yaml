{{- /* Refuses missing and contradictory values, all at once. It renders nothing. */ -}}
{{- $v := .Values -}}
{{- $scaling := $v.inference.autoscaling -}}
{{- $jvm := $v.host.jvm -}}
{{- $scalesByQueue := eq $jvm.autoscaling.by "queue" -}}
{{- $egress := $v.networkPolicy.egress -}}
{{- $isOutside := not $v.trial.enabled -}}
{{- $usesKafka := and $isOutside $v.inference.enabled -}}
{{- $workers := ternary $v.inference.replicas $scaling.maxReplicas (eq $scaling.by "none") | int -}}
{{- $artifacts := $v.artifacts -}}
{{- $tls := $v.coordinator.tls -}}
{{- $kafka := $v.kafka -}}
{{- $usesOauth := eq $kafka.mechanism "oauthbearer" -}}
{{- $usesSentinel := contains "+sentinel://" (toString $v.redis.url) -}}
{{- $portal := $v.portal | default dict -}}
{{- $portalHost := include "tapswarm.routedHost" (list . "portal") -}}

{{- /* Each problem, and whether these values have it. */ -}}
{{- $checks := dict
  "the release's name is too long; set fullnameOverride to 40 characters or fewer"
    (gt (len (include "tapswarm.fullname" .)) 40)
  "set redis.url, or start from examples/trial.yaml"
    (and $isOutside (not $v.redis.url))
  "redis.url takes no login; set the user and password under redis.coordinator and redis.host"
    (contains "@" (toString $v.redis.url))
  "redis.ca needs a redis.url that starts with rediss"
    (and $v.redis.ca.secret $v.redis.url (not (hasPrefix "rediss" (toString $v.redis.url))))
  "redis.sentinelPassword needs a redis.url that starts with redis+sentinel:// or rediss+sentinel://"
    (and ($v.redis.sentinelPassword).secret (not $usesSentinel))
  "set redis.portal.password.secret, since this Redis asks hosts for a password"
    (and $portal.campaign $v.redis.host.password.secret (not (($v.redis.portal).password).secret))
  "set kafka.brokers, or inference.enabled=false for hosts to run the model themselves"
    (and $usesKafka (not $v.kafka.brokers))
  "kafka.user and kafka.password.secret go together"
    (ne (empty $v.kafka.user) (empty $v.kafka.password.secret))
  "kafka.ca needs kafka.tls=true"
    (and $v.kafka.ca.secret (not $v.kafka.tls))
  "kafka.mechanism=plain would send the password in the clear; set kafka.tls=true"
    (and $v.kafka.user (eq $v.kafka.mechanism "plain") (not $v.kafka.tls))
  "kafka.cert.secret and kafka.key.secret go together"
    (ne (empty ($kafka.cert).secret) (empty ($kafka.key).secret))
  "kafka.cert needs kafka.tls=true"
    (and ($kafka.cert).secret (not $kafka.tls))
  "kafka.mechanism=oauthbearer needs one of kafka.tokenUrl and kafka.tokenFile"
    (and $usesOauth (eq (empty $kafka.tokenUrl) (empty $kafka.tokenFile)))
  "kafka.mechanism=oauthbearer would send the token in the clear; set kafka.tls=true"
    (and $usesOauth (not $kafka.tls))
  "kafka.tokenUrl and kafka.tokenFile need kafka.mechanism=oauthbearer"
    (and (or $kafka.tokenUrl $kafka.tokenFile) (not $usesOauth))
  "kafka.tokenUrl needs the client's id as kafka.user, and its secret as kafka.password"
    (and $kafka.tokenUrl (not $kafka.user))
  "kafka.tokenFile takes no kafka.user"
    (and $kafka.tokenFile (not $kafka.tokenUrl) $kafka.user)
  "set artifacts.url or artifacts.existingClaim"
    (and $isOutside (not $artifacts.url) (not $artifacts.existingClaim))
  "set artifacts.url or artifacts.existingClaim, not both"
    (and $artifacts.url $artifacts.existingClaim)
  "artifacts.region, endpoint, ca and existingSecret need artifacts.url"
    (and (not $artifacts.url) (or $artifacts.region $artifacts.endpoint $artifacts.ca.secret $artifacts.existingSecret))
  "trial.enabled brings its own Redis and Kafka; leave out the addresses and logins under redis and kafka"
    (and $v.trial.enabled (or $v.redis.url $v.redis.ca.secret $v.redis.coordinator.password.secret $v.redis.host.password.secret (($v.redis.portal).password).secret $v.kafka.brokers $v.kafka.tls $v.kafka.user))
  "the trial's volume takes one coordinator; set coordinator.replicas=1, or artifacts.url"
    (and $v.trial.enabled (not $artifacts.url) (not $artifacts.existingClaim) (gt (int $v.coordinator.replicas) 1))
  "coordinator.tls.ca needs coordinator.tls.existingSecret, or a coordinator.url that starts with https://"
    (and $tls.ca.secret (hasPrefix "http://" (include "tapswarm.coordinatorUrl" .)))
  "coordinator.url must start with https://, since coordinator.tls.existingSecret is set"
    (and $tls.existingSecret (hasPrefix "http://" (toString $v.coordinator.url)))
  "with inference workers, set inference.settings.bundle and not host.settings.bundle"
    (and $v.inference.enabled ($v.host.settings).bundle)
  (printf "%d inference workers exceed the %d of kafka.partitions; add partitions to the requests topic and say so there" $workers (int $v.kafka.partitions))
    (and $v.inference.enabled (gt $workers (int $v.kafka.partitions)))
  "inference.autoscaling.minReplicas exceeds maxReplicas"
    (and (ne $scaling.by "none") (gt (int $scaling.minReplicas) (int $scaling.maxReplicas)))
  "inference.autoscaling needs inference.enabled"
    (and (ne $scaling.by "none") (not $v.inference.enabled))
  "scaling by cpu needs inference.resources.requests.cpu"
    (and (eq $scaling.by "cpu") (not (($v.inference.resources).requests).cpu))
  "scaling by lag needs inference.autoscaling.prometheusUrl"
    (and (eq $scaling.by "lag") (not $scaling.prometheusUrl))
  "scaling by queue needs host.jvm.autoscaling.prometheusUrl"
    (and $scalesByQueue (not $jvm.autoscaling.prometheusUrl))
  "host.jvm.autoscaling.minReplicas exceeds maxReplicas"
    (and $scalesByQueue (gt (int $jvm.autoscaling.minReplicas) (int $jvm.autoscaling.maxReplicas)))
  "set host.jvm.replicas or host.jvm.autoscaling, not both"
    (and $scalesByQueue $jvm.replicas)
  "scaling by lag or by queue, alerts and the dashboard read the labels that monitoring.serviceMonitor adds; enable it"
    (and (or (eq $scaling.by "lag") $scalesByQueue $v.monitoring.alerts.enabled $v.monitoring.dashboard.enabled) (not $v.monitoring.serviceMonitor.enabled))
  "set monitoring.alerts.runbookUrl to where docs/fleet/runbook.md can be read"
    (and $v.monitoring.alerts.enabled (not $v.monitoring.alerts.runbookUrl))
  "the ServiceMonitor needs a peer in networkPolicy.scrapers"
    (and $v.monitoring.serviceMonitor.enabled $v.networkPolicy.enabled (not $v.networkPolicy.scrapers))
  "job.apkUrl and job.resultsClaim need job.campaign"
    (and (or $v.job.apkUrl $v.job.resultsClaim) (not $v.job.campaign))
  "portal.apkUrl, resultsClaim, ingress and gateway need portal.campaign"
    (and (or $portal.apkUrl $portal.resultsClaim $portalHost) (not $portal.campaign))
  "an Ingress or a route needs its controller's pods in networkPolicy.proxies"
    (and (or $portalHost (include "tapswarm.routedHost" (list . "coordinator"))) $v.networkPolicy.enabled (not $v.networkPolicy.proxies))
  "set coordinator.gateway.caConfigMap, for the Gateway to trust the authority of coordinator.tls.ca"
    (and ($v.coordinator.gateway).host $tls.existingSecret $tls.ca.secret (not ($v.coordinator.gateway).caConfigMap))
  "coordinator.gateway.caConfigMap needs coordinator.tls.existingSecret"
    (and ($v.coordinator.gateway).caConfigMap (not $tls.existingSecret))
  "networkPolicy.egress.enabled needs networkPolicy.enabled"
    (and $egress.enabled (not $v.networkPolicy.enabled))
-}}

{{- range $role := list "coordinator" "host" "portal" -}}
  {{- $login := get $v.redis $role | default dict -}}
  {{- $_ := set $checks (printf "redis.%s.user needs redis.%s.password.secret" $role $role) (and $login.user (not ($login.password).secret)) -}}
{{- end -}}

{{- range $role, $it := dict "coordinator" $v.coordinator "portal" $portal -}}
  {{- $_ := set $checks (printf "%s.gateway.host and %s.gateway.parentRefs go together" $role $role) (ne (empty ($it.gateway).host) (empty ($it.gateway).parentRefs)) -}}
  {{- $_ = set $checks (printf "set %s.ingress.host" $role) (and (or ($it.ingress).className ($it.ingress).tlsSecret ($it.ingress).annotations) (not ($it.ingress).host)) -}}
{{- end -}}

{{- /* Sentinels only tell where the servers are. */ -}}
{{- if and $usesSentinel $egress.enabled $egress.redis -}}
  {{- $sentinels := regexFindAll ":[0-9]+" $v.redis.url -1 -}}
  {{- $reachesServers := false -}}
  {{- range $egress.redis -}}
    {{- range .ports | default (list dict) -}}
      {{- $reachesServers = or $reachesServers .endPort (not (has (printf ":%v" .port) $sentinels)) -}}
    {{- end -}}
  {{- end -}}
  {{- $_ := set $checks "networkPolicy.egress.redis needs the port of the Redis servers too, beside the Sentinels'" (not $reachesServers) -}}
{{- end -}}

{{- $dialsPhones := false -}}
{{- range $name, $pool := $v.host.pools -}}
  {{- $_ := set $checks (printf "set host.pools.%s.nodeSelector, or a privileged adb server would run on every node" $name) (not $pool.nodeSelector) -}}
  {{- $dialsPhones = or $dialsPhones (join "," $pool.serials | contains ":") -}}
{{- end -}}

{{- range $name, $isUsed := dict "redis" $isOutside "kafka" $usesKafka "kafkaToken" (and $usesKafka $kafka.tokenUrl) "artifacts" $artifacts.url "otlp" $v.telemetry.otlpEndpoint "coordinator" $v.coordinator.url "phones" $dialsPhones "apk" (or $v.job.apkUrl $portal.apkUrl) "apps" $jvm.network -}}
  {{- $_ := set $checks (printf "networkPolicy.egress.%s needs a rule, or those connections would be dropped" $name) (and $egress.enabled $isUsed (not (get $egress $name))) -}}
{{- end -}}

{{- $alerts := list -}}
{{- range (.Files.Get "files/alerts.yaml" | fromYaml).rules }}{{ $alerts = append $alerts .alert }}{{ end -}}
{{- range $v.monitoring.alerts.without -}}
  {{- $_ := set $checks (printf "monitoring.alerts.without names %s, which is no alert" .) (not (has . $alerts)) -}}
{{- end -}}

{{- $problems := "" -}}
{{- range $problem, $isFound := $checks }}{{ if $isFound }}{{ $problems = printf "%s\n- %s" $problems $problem }}{{ end }}{{ end -}}
{{- with $problems }}{{ fail (printf "these values cannot work:%s" .) }}{{ end -}}
