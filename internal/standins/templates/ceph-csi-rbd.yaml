apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: {{ .Values.storageClass.name }}
  annotations:
    storageclass.kubernetes.io/is-default-class: "true"
provisioner: rbd.csi.ceph.com
parameters:
  clusterID: {{ quote .Values.storageClass.clusterID }}
  pool: {{ quote .Values.storageClass.pool }}
volumeBindingMode: Immediate
---
apiVersion: v1
kind: Secret
metadata:
  name: csi-rbd-secret
data:
  userKey: {{ b64enc .Values.secret.userKey }}
