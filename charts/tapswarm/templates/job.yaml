{{- define "tapswarm.jobSpec" -}}
{{- $values := .root.Values.job -}}
# Status 3 may mean that the coordinator is not up yet. The key makes another try find the first campaign.
backoffLimit: 8
podFailurePolicy:
  rules:
    - action: FailJob
      onExitCodes: {containerName: submit, operator: In, values: [1, 2]}
template:
  metadata:
    labels: {{- include "tapswarm.podLabels" . | nindent 6 }}
    {{- /* The campaign travels in the pod, so that the Job can be created alone. Eviction would cancel it. */}}
    annotations: {{- merge (dict "campaign.toml" $values.campaign "cluster-autoscaler.kubernetes.io/safe-to-evict" "false") (.pod.annotations | default dict) | toYaml | nindent 6 }}
  spec:
    {{- include "tapswarm.podSpec" . | nindent 4 }}
    restartPolicy: Never
    terminationGracePeriodSeconds: 120
    {{- with $values.apkUrl }}
    initContainers:
      - name: download
        {{- include "tapswarm.image" (list $.root "cpu") | nindent 8 }}
        command: [curl, --fail, --silent, --show-error, --location, --globoff, --retry, "3", --max-time, "900"]
        args: [--output, /tmp/app.apk, {{ include "tapswarm.literal" . }}]
        {{- with $.pod.env }}
        env: {{ toJson . }}
        {{- end }}
        resources: {{ toJson $values.resources }}
        {{- include "tapswarm.confined" $ | nindent 8 }}
        volumeMounts: {{- include "tapswarm.volumeMounts" $ | nindent 10 }}
    {{- end }}
    containers:
      - name: submit
        {{- include "tapswarm.image" (list .root "cpu") | nindent 8 }}
        args:
          - submit
          - /etc/tapswarm/campaign.toml
          - --wait
          - --key={{ .key }}
          - --out=/results/{{ .key }}
          {{- if $values.apkUrl }}
          - --apk=/tmp/app.apk
          {{- end }}
        resources: {{ toJson $values.resources }}
        {{- include "tapswarm.confined" . | nindent 8 }}
        env: {{- include "tapswarm.env" . | trim | nindent 10 }}
        volumeMounts:
          {{- include "tapswarm.volumeMounts" . | nindent 10 }}
          - {name: results, mountPath: /results}
    volumes:
      {{- include "tapswarm.volumes" . | nindent 6 }}
      - name: results
        {{- with $values.resultsClaim }}
        persistentVolumeClaim: {claimName: {{ quote . }}}
        {{- else }}
        emptyDir: {}
        {{- end }}
{{- end }}

{{- with .Values.job }}
{{- if .campaign }}
{{- $key := list $.Release.Namespace $.Release.Name .campaign .apkUrl .run | toJson | sha256sum | trunc 16 }}
{{- $it := dict "root" $ "role" "job" "key" $key }}
{{- include "tapswarm.role" $it }}
{{- $spec := include "tapswarm.jobSpec" $it }}
{{- /* Replacing a running Job would cancel its campaign, so it stays as it was rendered. */}}
{{- range (lookup "batch/v1" "Job" $.Release.Namespace "").items }}
  {{- $notes := .metadata.annotations | default dict }}
  {{- $isOurs := and (eq (get $notes "tapswarm/key") $key) (hasKey $notes "meta.helm.sh/release-name") }}
  {{- if and $isOurs (dig "status" "ready" 0 .) }}{{ $spec = get $notes "tapswarm/spec" }}{{ end }}
{{- end }}
apiVersion: batch/v1
kind: Job
metadata:
  {{- /* A Job cannot be changed, so a changed one has a new name. */}}
  {{- include "tapswarm.metadata" (list $ (printf "campaign-%s" (sha256sum $spec | trunc 8)) "job") | nindent 2 }}
  annotations: {{ dict "tapswarm/key" $key "tapswarm/spec" $spec | toJson }}
spec: {{- $spec | nindent 2 }}
{{- end }}
{{- end }}
