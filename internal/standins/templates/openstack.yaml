{{- define "ini" }}
{{- range $section, $settings := . }}
{{- if kindIs "map" $settings }}[{{ $section }}]
{{ range $key, $value := $settings }}{{ $key }} = {{ $value }}
{{ end }}
{{- end }}
{{- end }}
{{- end }}
{{- $name := .Chart.Name }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}-etc
data:
  {{ $name }}.conf: {{ printf "# a stand-in\n%s" (include "ini" (dig "conf" $name dict .Values.AsMap)) | b64enc }}
{{- if eq $name "designate" }}
  {{- /* The text is written as YAML, which unwraps only if that gives a block. */}}
  {{- $pools := dig "conf" "pools" "- name: a server that is not there\n" .Values.AsMap }}
  pools.yaml: {{ contains "\n" $pools | ternary $pools (toYaml $pools) | b64enc }}
{{- end }}
{{- with dig "endpoints" "oslo_db" "auth" $name "password" "" .Values.AsMap }}
{{- $url := printf "mysql+pymysql://%s:%s@database/%s" $name (urlquery .) $name }}
{{- range eq $name "nova" | ternary (list "db-user" "db-api-user") (list "db-user") }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}-{{ . }}
data:
  DB_CONNECTION: {{ b64enc $url }}
{{- end }}
{{- end }}
