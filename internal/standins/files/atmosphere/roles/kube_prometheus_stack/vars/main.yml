_kube_prometheus_stack_helm_values: {}
