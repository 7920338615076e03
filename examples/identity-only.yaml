# Keystone and what it needs, on an existing cluster that has its own network and a StorageClass.
apiVersion: stackctl/v1
kind: Stack
profile: none # only the stages that are enabled below
domain: ci.example.test
storage:
  claims: {class: standard} # the name that kind and minikube use
stages:
  cert-manager: {enabled: true}
  cluster-issuer: {enabled: true}
  ingress-nginx: {enabled: true}
  rabbitmq-operator: {enabled: true}
  percona-operator: {enabled: true}
  percona: {enabled: true}
  memcached: {enabled: true}
  keystone: {enabled: true}
