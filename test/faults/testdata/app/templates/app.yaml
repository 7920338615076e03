{{- $image := printf "example.test/app:%v" .Values.version }}
# The sandbox's keystone-fernet-setup fills this Secret, once.
apiVersion: v1
kind: Secret
metadata: {name: keystone-fernet-keys, annotations: {helm.sh/hook: pre-install}}
---
apiVersion: v1
kind: Secret
metadata: {name: database}
data:
  password: {{ dig "data" "password" (printf "random-%s" (randAlphaNum 20) | b64enc) (lookup "v1" "Secret" "app" "database") }}
{{- range $name, $hook := dict "keystone-fernet-setup" "post-install" "db-sync" "post-install,post-upgrade" "bootstrap" "" }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}
  {{- with $hook }}
  annotations: {helm.sh/hook: "{{ . }}"}
  {{- end }}
spec:
  template:
    spec: {restartPolicy: Never, containers: [{name: main, image: "{{ $image }}"}]}
{{- end }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: api}
spec:
  serviceName: api
  selector: {matchLabels: {app: api}}
  template:
    metadata: {labels: {app: api}}
    spec:
      initContainers: [{name: init, image: "example.test/kubernetes-entrypoint:1", env: [{name: DEPENDENCY_JOBS, value: db-sync}]}]
      containers: [{name: main, image: "{{ $image }}", envFrom: [{secretRef: {name: database}}]}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
# Creating this twice is invalid rather than a duplicate, because its address is taken.
apiVersion: v1
kind: Service
metadata: {name: api}
spec: {clusterIP: 10.96.0.77, selector: {app: api}, ports: [{port: 80}]}
---
# An upgrade prunes this.
apiVersion: v1
kind: ConfigMap
metadata: {name: settings-{{ .Values.version }} }
---
apiVersion: example.test/v1
kind: Widget
metadata: {name: app}
spec: {size: {{ .Values.version }} }
