{{- $hasHosts := or .Values.host.pools .Values.host.simulated.replicas (include "tapswarm.hasJvmHosts" .) }}
{{- range $role, $isUsed := dict "coordinator" true "host" $hasHosts "inference" .Values.inference.enabled }}
{{- if $isUsed }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "tapswarm.metadata" (list $ $role $role) | nindent 2 }}
data:
  {{- /* These JSON values are TOML too. `toToml` would write whole numbers as 20.0. */}}
  settings.toml: |
    [{{ $role }}]
    {{- range $key, $value := (include "tapswarm.needs" (list $ $role) | fromYaml).settings }}
    {{ $key }} = {{ toJson $value }}
    {{- end }}
{{- end }}
{{- end }}
