{{- if .Values.trial.enabled }}
{{- $sizes := dict "redis" "2Gi" }}
{{- if not (or .Values.artifacts.url .Values.artifacts.existingClaim) }}{{ $_ := set $sizes "artifacts" "10Gi" }}{{ end }}
{{- range $name, $size := $sizes }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {{- include "tapswarm.metadata" (list $ $name $name) | nindent 2 }}
spec:
  accessModes: [ReadWriteOnce]
  {{- with $.Values.trial.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: {storage: {{ $size }}}
{{- end }}
{{- end }}
