useCertManager: true
# The images are RabbitMQ's own, not Bitnami's: the chart must accept them, and their entry point differs.
global:
  security: {allowInsecureImages: true}
clusterOperator:
  fullnameOverride: rabbitmq-cluster-operator
  command: [/manager]
  nodeSelector: &controllers {openstack-control-plane: enabled}
msgTopologyOperator:
  fullnameOverride: rabbitmq-messaging-topology-operator
  command: [/manager]
  nodeSelector: *controllers
