nodeSelector: {openstack-control-plane: enabled}
serviceMonitor:
  namespace: monitoring
  additionalLabels: {release: kube-prometheus-stack}
  relabelings:
    - {sourceLabels: [__meta_kubernetes_pod_name], targetLabel: instance}
    - {action: labeldrop, regex: ^(container|endpoint|namespace|pod|service)$}
