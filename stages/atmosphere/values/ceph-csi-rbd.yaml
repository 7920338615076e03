secret: {create: true}
storageClass:
  create: true
  name: general
  annotations: {storageclass.kubernetes.io/is-default-class: "true"}
  mountOptions: [discard]
provisioner:
  nodeSelector: {openstack-control-plane: enabled}
nodeplugin:
  httpMetrics: {containerPort: 8081} # on the host's network, where 8080 is taken
