{{- $it := .Values.inference.autoscaling }}
{{- if ne $it.by "none" }}
{{- /* Each change of workers pauses some partitions, so they leave slowly. */}}
{{- $behavior := `{scaleDown: {stabilizationWindowSeconds: 600, policies: [{type: Pods, value: 1, periodSeconds: 120}]}}` }}
metadata: {{- include "tapswarm.metadata" (list . "inference" "inference") | nindent 2 }}
{{- if eq $it.by "cpu" }}
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ include "tapswarm.name" (list . "inference") }}}
  minReplicas: {{ int $it.minReplicas }}
  maxReplicas: {{ int $it.maxReplicas }}
  behavior: {{ $behavior }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: {{ int $it.cpuPercent }}}
{{- else }}
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
spec:
  scaleTargetRef: {name: {{ include "tapswarm.name" (list . "inference") }}}
  minReplicaCount: {{ int $it.minReplicas }}
  maxReplicaCount: {{ int $it.maxReplicas }}
  advanced:
    horizontalPodAutoscalerConfig:
      behavior: {{ $behavior }}
  triggers:
    # Workers commit no offsets, so KEDA's Kafka scaler would see no lag. They report their own.
    {{- $query := printf "sum(avg_over_time(tapswarm_inference_consumer_lag{%s}[2m]))" (include "tapswarm.scope" .) }}
    {{- include "tapswarm.prometheusTrigger" (list $it $query $it.lag) | nindent 4 }}
{{- end }}
{{- end }}
