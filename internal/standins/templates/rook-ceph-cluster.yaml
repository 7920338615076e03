apiVersion: ceph.rook.io/v1
kind: CephCluster
metadata:
  name: {{ .Values.clusterName }}
spec: {{ toJson .Values.cephClusterSpec }}
