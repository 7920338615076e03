cephClusterSpec:
  external: {enable: true}
  monitoring: {metricsDisabled: true}
