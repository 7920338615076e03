{{- define "conf" }}{{ range $key, $value := .Values.conf }}{{ $key }} = {{ $value }}
{{ end }}{{ end }}
apiVersion: v1
kind: Secret
metadata: {name: ledger-etc}
data: {ledger.conf: {{ include "conf" . | b64enc }}}
---
apiVersion: v1
kind: Secret
metadata:
  name: ledger-keys
  annotations: {helm.sh/hook: pre-install}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: ledger}
spec:
  replicas: 1
  selector: {matchLabels: {tier: {{ .Values.tier }}}}
  template:
    metadata:
      labels: {tier: {{ .Values.tier }}}
      annotations: {conf: {{ include "conf" . | sha256sum | quote }}}
    spec:
      initContainers:
        - name: init
          image: ledger.test/kubernetes-entrypoint:1
          env: [{name: DEPENDENCY_JOBS, value: ledger-db-sync}]
      containers: [{name: api, image: {{ .Values.image | quote }}, resources: {requests: {cpu: 0.1}}}]
---
apiVersion: v1
kind: Service
metadata: {name: ledger}
spec: {selector: {tier: {{ .Values.tier }}}, ports: [{port: 80}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: books}
spec:
  serviceName: books
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}
  selector: {matchLabels: {tier: books}}
  template:
    metadata: {labels: {tier: books}}
    spec: {containers: [{name: books, image: "ledger.test/books:1"}]}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: example.test/v1
kind: Ledger
metadata: {name: main}
spec: {currency: {{ .Values.currency }}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: ledger-seed}
spec:
  template: {spec: {restartPolicy: Never, containers: [{name: seed, image: {{ .Values.seedImage | quote }}}]}}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: ledger-db-sync
  annotations: {helm.sh/hook: "post-install,post-upgrade"}
spec:
  template: {spec: {restartPolicy: Never, containers: [{name: sync, image: {{ .Values.image | quote }}}]}}
{{- if .Values.extra }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: ledger-extra}
data: {token: {{ randAlphaNum 8 | quote }}}
{{- end }}
{{- range list "pre-delete" "post-delete" }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: ledger-{{ . }}
  annotations: {helm.sh/hook: {{ . }}}
spec:
  template: {spec: {restartPolicy: Never, containers: [{name: wipe, image: "ledger.test/wipe:1"}]}}
{{- end }}
