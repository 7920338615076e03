# As in many real charts, one hook makes the webhook's certificate and another closes the webhook.
{{- range $verb, $phase := dict "create" "pre" "patch" "post" }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: certificate-{{ $verb }}
  annotations:
    helm.sh/hook: {{ $phase }}-install,{{ $phase }}-upgrade
    {{- if eq $phase "pre" }}
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    {{- end }}
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: example.test/certgen:1
          args: [{{ $verb }}, --secret-name=serving, --host=operator.operator.svc, --webhook-name=widgets, --patch-failure-policy=Fail]
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: operator}
spec:
  selector: {matchLabels: {app: operator}}
  template:
    metadata: {labels: {app: operator}}
    spec:
      volumes: [{name: serving, secret: {secretName: serving}}]
      containers:
        - name: main
          image: example.test/operator:{{ .Values.version }}
          volumeMounts: [{name: serving, mountPath: /tls}]
---
apiVersion: v1
kind: Service
metadata: {name: operator}
spec: {selector: {app: operator}, ports: [{port: 443}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: widgets, labels: {version: v{{ .Values.version }} }}
webhooks:
  - name: widgets.example.test
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    clientConfig: {service: {namespace: operator, name: operator}}
    rules: [{apiGroups: [example.test], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [widgets]}]
