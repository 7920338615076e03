apiVersion: stackctl/v1
kind: Stack
profile: none
domain: ci.example.test
storage: {claims: {class: standard}}
stages:
  cert-manager: {enabled: true}
  cluster-issuer: {enabled: true}
  ingress-nginx: {enabled: true}
  rabbitmq-operator: {enabled: true}
  percona-operator: {enabled: true}
  percona: {enabled: true}
  memcached: {enabled: true}
  keystone: {enabled: true}
  shop: {namespace: own, chart: ./shop, values: {edition: second}}
  notes: {namespace: own, manifests: ./notes}
