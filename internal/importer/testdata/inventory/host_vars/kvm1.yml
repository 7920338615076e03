nova_helm_values: {a: 1}
