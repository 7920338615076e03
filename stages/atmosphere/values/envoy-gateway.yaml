deployment:
  pod: {nodeSelector: {}}
  envoyGateway:
    resources:
      requests: {cpu: 100m, memory: 256Mi}
      limits: {memory: 1024Mi}
