affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms:
        - matchExpressions:
            - {key: feature.node.kubernetes.io/cpu-cpuid.HYPERVISOR, operator: NotIn, values: ["true"]}
serviceMonitor:
  interval: 60s
  extraLabels: {release: kube-prometheus-stack}
  relabelings:
    - {sourceLabels: [__meta_kubernetes_pod_node_name], targetLabel: instance}
    - {action: labeldrop, regex: ^(container|namespace|pod|node|service)$}
