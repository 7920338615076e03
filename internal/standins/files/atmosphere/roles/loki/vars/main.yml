_loki_helm_values: {extraObjects: []}
