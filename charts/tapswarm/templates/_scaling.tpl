{{/* (a role's `autoscaling`, query, how much of the query's value one pod takes). A trigger of KEDA's. */}}
{{- define "tapswarm.prometheusTrigger" -}}
{{- $it := first . -}}
- type: prometheus
  metricType: AverageValue
  metadata:
    serverAddress: {{ toJson $it.prometheusUrl }}
    query: {{ index . 1 | toJson }}
    threshold: {{ last . | int | quote }}
    # Missing series must not read as no work.
    ignoreNullValues: "false"
  {{- with $it.triggerAuthentication }}
    authModes: bearer
  authenticationRef: {name: {{ quote . }}}
  {{- end }}
{{- end }}

{{/* Empty unless the release has JVM hosts, or can grow some. */}}
{{- define "tapswarm.hasJvmHosts" -}}
{{- if or .Values.host.jvm.replicas (ne .Values.host.jvm.autoscaling.by "none") }}true{{ end -}}
{{- end }}
