apiVersion: v1
kind: PersistentVolume
metadata: {name: images}
spec:
  storageClassName: guest
  capacity: {storage: 1Gi}
  accessModes: [ReadWriteOnce]
  hostPath: {path: /var/lib/openstack-helm/images, type: DirectoryOrCreate}
