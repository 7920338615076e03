apiVersion: v1
kind: ConfigMap
metadata: {name: shop}
data: {edition: {{ .Values.edition }} }
---
apiVersion: v1
kind: Secret
metadata: {name: shop}
stringData: {password: {{ randAlphaNum 16 | quote }} }
