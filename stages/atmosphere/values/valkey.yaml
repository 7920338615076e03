global:
  security: {allowInsecureImages: true} # the images moved to bitnamilegacy
# Clients prove themselves with a certificate, not a password.
auth: {enabled: false, sentinel: false}
tls:
  enabled: true
  existingSecret: valkey-server-certs
  certFilename: tls.crt
  certKeyFilename: tls.key
  certCAFilename: ca.crt
sentinel: {enabled: true, primarySet: atmosphere}
metrics: {enabled: true}
primary:
  resources: &resources
    requests: {cpu: 500m, memory: 512Mi}
    limits: {cpu: 1000m, memory: 1024Mi}
replica:
  resources: *resources
  podAntiAffinityPreset: hard
  nodeSelector: {openstack-control-plane: enabled}
