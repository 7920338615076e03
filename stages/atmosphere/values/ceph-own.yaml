cephClusterSpec:
  # The chart's default would take every empty device.
  storage: {useAllNodes: true, useAllDevices: false}
  # QEMU and the kernel's RBD client reach Ceph from the node, and must not depend on the pod network.
  network: {provider: host}
  # On the host's network it would listen on every address.
  dashboard: {enabled: false}
  placement:
    mon: &controllers
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
            - matchExpressions:
                - {key: openstack-control-plane, operator: In, values: [enabled]}
    mgr: *controllers
