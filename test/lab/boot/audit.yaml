# The administrator's writes, so that a test can see what stackctl wrote.
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
  - level: Metadata
    users: [kubernetes-super-admin]
    verbs: [create, update, patch, delete, deletecollection]
