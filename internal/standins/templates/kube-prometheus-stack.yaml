{{- range $kind, $pod := dict "Prometheus" .Values.prometheus.prometheusSpec "Alertmanager" .Values.alertmanager.alertmanagerSpec }}
---
apiVersion: monitoring.coreos.com/v1
kind: {{ $kind }}
metadata:
  name: kube-prometheus-stack-{{ lower $kind }}
spec: {{ pick $pod "nodeSelector" "containers" | toJson }}
{{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: kube-prometheus-stack-general.rules
spec:
  groups: [{name: general, rules: [{alert: Watchdog, expr: vector(1)}]}]
{{- range $page := list "alertmanager" "grafana" "prometheus" }}
{{- with (index $.Values $page).ingress }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: kube-prometheus-stack-{{ $page }}
  annotations: {{ toJson .annotations }}
spec:
  tls: {{ toJson .tls }}
  defaultBackend:
    service: {name: kube-prometheus-stack-{{ $page }}, port: {number: 80}}
{{- end }}
{{- end }}
