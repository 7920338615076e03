{{- $admin := .Values.endpoints.identity.auth.admin }}
apiVersion: v1
kind: Secret
metadata:
  name: keystone-keystone-admin
data:
  OS_AUTH_URL: {{ b64enc "http://keystone-api.openstack.svc.cluster.local:5000/" }}
  OS_INTERFACE: {{ b64enc "internal" }}
  OS_REGION_NAME: {{ b64enc $admin.region_name }}
  OS_USERNAME: {{ b64enc $admin.username }}
  OS_PASSWORD: {{ b64enc $admin.password }}
  OS_PROJECT_NAME: {{ b64enc "admin" }}
  OS_PROJECT_DOMAIN_NAME: {{ b64enc "default" }}
  OS_USER_DOMAIN_NAME: {{ b64enc "default" }}
{{- /* Jobs fill these. As in the real chart they are install hooks, which Helm would make empty again. */}}
{{- range list "fernet" "credential" }}
---
apiVersion: v1
kind: Secret
metadata:
  name: keystone-{{ . }}-keys
  annotations:
    helm.sh/hook: pre-install
type: Opaque
{{- end }}
