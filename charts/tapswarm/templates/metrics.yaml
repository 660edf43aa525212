{{- $it := .Values.monitoring.serviceMonitor }}
apiVersion: v1
kind: Service
metadata: {{- include "tapswarm.metadata" (list . "metrics" "metrics") | nindent 2 }}
spec:
  clusterIP: None
  # A pod that is not ready has the most to tell.
  publishNotReadyAddresses: true
  selector: {{- include "tapswarm.selector" (list . "") | nindent 4 }}
  ports:
    - {name: metrics, port: 9464, targetPort: metrics}
{{- if $it.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{- include "tapswarm.metadata" (list . "metrics" "metrics" $it.labels) | nindent 2 }}
spec:
  selector:
    matchLabels: {{- include "tapswarm.selector" (list . "metrics") | nindent 6 }}
  endpoints:
    - port: metrics
      path: /metrics
      interval: {{ $it.interval }}
      {{- if not .Values.telemetry.anonymousMetrics }}
      authorization:
        credentials: {name: {{ include "tapswarm.accessSecret" . | quote }}, key: metrics-token}
      {{- end }}
      relabelings:
        - {action: replace, sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_component], targetLabel: component}
        - {action: replace, sourceLabels: [__meta_kubernetes_pod_node_name], targetLabel: node}
{{- end }}
