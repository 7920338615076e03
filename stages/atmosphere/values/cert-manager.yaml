installCRDs: true
global:
  leaderElection: {namespace: cert-manager}
nodeSelector: &controllers {openstack-control-plane: enabled}
cainjector: {nodeSelector: *controllers}
startupapicheck: {nodeSelector: *controllers}

# Octavia reads its client certificate and key from one PEM file.
featureGates: AdditionalCertificateOutputFormats=true
webhook:
  nodeSelector: *controllers
  extraArgs: [--feature-gates=AdditionalCertificateOutputFormats=true]
