apiVersion: v1
kind: Secret
metadata: {name: attic}
stringData: {password: made-up}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: attic}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
