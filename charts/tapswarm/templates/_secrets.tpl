{{/*
(root, secret, key). A random value that the chart's own Secret keeps for good. It is remembered
for the length of a rendering, since templates ask for it more than once.
*/}}
{{- define "tapswarm.drawn" -}}
{{- $root := first . -}}
{{- $memo := printf "drawn/%s/%s" (index . 1) (last .) -}}
{{- if not (hasKey $root.Release $memo) -}}
  {{- $kept := lookup "v1" "Secret" $root.Release.Namespace (index . 1) | dig "data" (last .) "" | b64dec -}}
  {{- $_ := set $root.Release $memo ($kept | default (randAlphaNum 48)) -}}
{{- end -}}
{{- get $root.Release $memo -}}
{{- end }}

{{/* The content of the chart's own Secret of tokens. */}}
{{- define "tapswarm.tokens" -}}
{{- $secret := include "tapswarm.name" (list . "tokens") -}}
{{- $data := dict "metrics-token" (include "tapswarm.drawn" (list . $secret "metrics-token")) -}}
{{- $file := "" -}}
{{- range $role := list "operator" "submitter" "host" -}}
  {{- $token := include "tapswarm.drawn" (list $ $secret (printf "%s-token" $role)) -}}
  {{- $_ := set $data (printf "%s-token" $role) $token -}}
  {{- $file = printf "%s[[tokens]]\ntoken = %s\nrole = %q\n" $file (toJson $token) $role -}}
{{- end -}}
{{- set $data "tokens.toml" $file | toYaml -}}
{{- end }}

{{/*
(root, {secret, key}). Text that changes when the key's value does. Another's Secret is salted with
its uid, so that a checksum of this tells nothing of a weak password.
*/}}
{{- define "tapswarm.secretVersion" -}}
{{- $root := first . -}}
{{- $it := last . -}}
{{- if and (not $root.Values.access.existingSecret) (eq $it.secret (include "tapswarm.accessSecret" $root)) -}}
  {{- get (include "tapswarm.tokens" $root | fromYaml) $it.key -}}
{{- else if and $root.Values.trial.enabled (eq $it.secret (include "tapswarm.name" (list $root "redis"))) -}}
  {{- include "tapswarm.drawn" (list $root $it.secret $it.key) -}}
{{- else -}}
  {{- $found := lookup "v1" "Secret" $root.Release.Namespace $it.secret -}}
  {{- dig "metadata" "uid" "" $found }}{{ dig "data" $it.key "" $found -}}
{{- end -}}
{{- end }}
