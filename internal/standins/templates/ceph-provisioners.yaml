apiVersion: v1
kind: ConfigMap
metadata:
  name: ceph-etc
data:
  ceph.conf: {{ printf "[global]\nfsid = %s\n" .Values.conf.ceph.global.fsid | toJson }}
