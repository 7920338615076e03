{{- /* Each group of nodes has its own controller, which makes the bridges that its own Secret lists. */}}
{{- $common := dig "conf" "auto_bridge_add" dict .Values.AsMap }}
apiVersion: v1
kind: Secret
metadata:
  name: ovn-controller-default-etc
data:
  auto_bridge_add: {{ toJson $common | b64enc }}
{{- range $label, $group := dig "overrides" "ovn_controller" "labels" dict .Values.AsMap }}
{{- $name := printf "ovn-controller-%s" (sha256sum $label | trunc 16) }}
{{- $own := dig "values" "conf" "auto_bridge_add" dict $group }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}-etc
data:
  auto_bridge_add: {{ mergeOverwrite (deepCopy $common) $own | toJson | b64enc }}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: {{ $name }}
spec:
  selector: {matchLabels: {group: {{ $name }}}}
  template:
    metadata: {labels: {group: {{ $name }}}}
    spec:
      nodeSelector: { {{ splitList "::" $label | first }}: {{ splitList "::" $label | last | quote }} }
      initContainers: [{name: init, image: stand-in.invalid/kubernetes-entrypoint}]
      containers:
        - {name: controller, image: stand-in.invalid/nothing, readinessProbe: {exec: {command: ["true"]}}}
      volumes: [{name: etc, secret: {secretName: {{ $name }}-etc}}]
{{- end }}
