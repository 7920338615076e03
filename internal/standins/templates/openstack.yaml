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
