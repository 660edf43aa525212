{{- if not .Values.access.existingSecret }}
apiVersion: v1
kind: Secret
metadata: {{- include "tapswarm.metadata" (list . "tokens" "") | nindent 2 }}
data:
  {{- range $key, $value := include "tapswarm.tokens" . | fromYaml }}
  {{ $key }}: {{ b64enc $value }}
  {{- end }}
{{- end }}
