{{- $it := .Values.monitoring.alerts }}
{{- if $it.enabled }}
{{- $without := $it.without | default list }}
{{- if not .Values.inference.enabled }}{{ $without = append $without "TapswarmNoInferenceWorker" }}{{ end }}
{{- $rules := list }}
{{- range (.Files.Get "files/alerts.yaml" | fromYaml).rules }}
  {{- $_ := set . "expr" (replace "$scope" (include "tapswarm.scope" $) .expr) }}
  {{- $_ = set .annotations "runbook_url" (printf "%s#%s" $it.runbookUrl (lower .alert)) }}
  {{- $_ = set .labels "namespace" $.Release.Namespace }}
  {{- $_ = set .labels "fleet" (include "tapswarm.fullname" $) }}
  {{- if not (has .alert $without) }}{{ $rules = append $rules . }}{{ end }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{- include "tapswarm.metadata" (list . "alerts" "metrics" $it.labels) | nindent 2 }}
spec:
  groups:
    - name: {{ include "tapswarm.fullname" . }}
      rules: {{- toYaml $rules | nindent 8 }}
{{- end }}
