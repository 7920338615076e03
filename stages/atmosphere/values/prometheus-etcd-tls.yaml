prometheus:
  prometheusSpec:
    secrets: [kube-prometheus-stack-etcd-client-cert]
kubeEtcd:
  service: {port: 2379, targetPort: 2379}
  serviceMonitor:
    scheme: https
    serverName: localhost
    insecureSkipVerify: false
    caFile: /etc/prometheus/secrets/kube-prometheus-stack-etcd-client-cert/ca.crt
    certFile: /etc/prometheus/secrets/kube-prometheus-stack-etcd-client-cert/healthcheck-client.crt
    keyFile: /etc/prometheus/secrets/kube-prometheus-stack-etcd-client-cert/healthcheck-client.key
