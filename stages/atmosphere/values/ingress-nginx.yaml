controller:
  kind: DaemonSet
  hostNetwork: true
  dnsPolicy: ClusterFirstWithHostNet
  nodeSelector: &controllers {openstack-control-plane: enabled}
  service: {type: ClusterIP}
  ingressClass: atmosphere
  ingressClassResource: {name: atmosphere}
  allowSnippetAnnotations: true
  terminationGracePeriodSeconds: 10
  config: {proxy-buffer-size: 16k, worker-shutdown-timeout: 5s}
  metrics: {enabled: true}
  image: {digest: ""}
  admissionWebhooks:
    port: 7443
    patch:
      image: {digest: ""}
defaultBackend: {enabled: true, nodeSelector: *controllers}

# Designate's zone transfers.
tcp: {"5354": "openstack/minidns:5354"}
udp: {"5354": "openstack/minidns:5354"}
