{{- /* Lays files/panels.yaml out as a Grafana dashboard: each row's panels share its width. */}}
{{- $it := .Values.monitoring.dashboard }}
{{- if $it.enabled }}
{{- $source := dict "type" "prometheus" "uid" "${source}" }}
{{- $panels := list }}
{{- $top := 0 }}
{{- range $row := (.Files.Get "files/panels.yaml" | fromYaml).rows }}
  {{- with $row.title }}
    {{- $panels = append $panels (dict "id" (add1 (len $panels)) "type" "row" "title" . "gridPos" (dict "x" 0 "y" $top "w" 24 "h" 1)) }}
    {{- $top = add1 $top }}
  {{- end }}
  {{- $type := $row.type | default "timeseries" }}
  {{- $width := div 24 (len $row.panels) }}
  {{- $height := ternary 4 8 (eq $type "stat") }}
  {{- range $column, $panel := $row.panels }}
    {{- $targets := list }}
    {{- range $legend, $query := $panel.queries }}
      {{- $expr := replace "$scope" (include "tapswarm.scope" $) $query }}
      {{- $targets = append $targets (dict "refId" (printf "Q%d" (len $targets)) "datasource" $source "expr" $expr "legendFormat" $legend "instant" (eq $type "stat")) }}
    {{- end }}
    {{- $defaults := dict "unit" ($panel.unit | default "short") "min" 0 "color" (dict "mode" "palette-classic") }}
    {{- if $panel.stacked }}{{ $_ := set $defaults "custom" (dict "fillOpacity" 40 "stacking" (dict "mode" "normal")) }}{{ end }}
    {{- $place := dict "x" (mul $column $width) "y" $top "w" $width "h" $height }}
    {{- $panels = append $panels (dict "id" (add1 (len $panels)) "type" $type "title" $panel.title "datasource" $source "targets" $targets "gridPos" $place "fieldConfig" (dict "defaults" $defaults "overrides" list)) }}
  {{- end }}
  {{- $top = add $top $height }}
{{- end }}
{{- $fleet := printf "%s/%s" .Release.Namespace (include "tapswarm.fullname" .) }}
{{- $variable := dict "name" "source" "label" "Prometheus" "type" "datasource" "query" "prometheus" }}
{{- $dashboard := dict "uid" (printf "tapswarm-%s" (sha256sum $fleet | trunc 12)) "title" (printf "tapswarm: %s" $fleet) "tags" (list "tapswarm") "schemaVersion" 39 "refresh" "30s" "graphTooltip" 1 "time" (dict "from" "now-3h" "to" "now") "templating" (dict "list" (list $variable)) "panels" $panels }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "tapswarm.metadata" (list . "dashboard" "metrics" $it.labels) | nindent 2 }}
data:
  {{ replace "/" "." $fleet }}.json: {{ toJson $dashboard | quote }}
{{- end }}
