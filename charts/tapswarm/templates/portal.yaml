{{- if (.Values.portal).campaign }}
{{- $values := .Values.portal }}
{{- $key := include "tapswarm.portalCampaignKey" . }}
{{- /* The key's folder is a Secret, which cannot be written. */}}
{{- $ledger := printf "--ledger-file=/results/%s.ledger" $key }}
{{- /* A Job, since a portal ends with its campaign. It prints no links, which would lie in the logs. */}}
{{- include "tapswarm.campaignJob" (dict "root" . "role" "portal" "key" $key "part" "portal" "container" "portal" "command" (list "portal" "open" "--fleet" "--links=0" $ledger)) }}
{{- if not ($values.key).secret }}
{{- $file := include "tapswarm.portalKeyFile" . | fromJson }}
{{- $fresh := randBytes 32 | replace "+" "-" | replace "/" "_" | trimAll "=" | printf "1.%s" }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "tapswarm.metadata" (list . (printf "portal-%s" $key) "portal") | nindent 2 }}
  # Completion codes are checked after the portal has gone.
  annotations: {helm.sh/resource-policy: keep}
data:
  {{ $file.key }}: {{ lookup "v1" "Secret" .Release.Namespace $file.secret | dig "data" $file.key (b64enc $fresh) }}
{{- end }}
---
apiVersion: v1
kind: Service
metadata: {{- include "tapswarm.metadata" (list . "portal" "portal") | nindent 2 }}
spec:
  selector: {{- include "tapswarm.selector" (list . "portal") | nindent 4 }}
  ports:
    - {name: http, port: 7430, targetPort: http}
{{- include "tapswarm.routes" (dict "root" . "role" "portal" "port" 7430 "nginx" dict) }}
{{- end }}
