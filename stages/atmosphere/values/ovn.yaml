manifests: {daemonset_ovn_bgp_agent: false}
labels:
  ovn_ovsdb_nb: &controllers {node_selector_key: openstack-control-plane, node_selector_value: enabled}
  ovn_ovsdb_sb: *controllers
  ovn_northd: *controllers
  ovn_controller_gw: *controllers
volume:
  ovn_ovsdb_nb: {size: 20Gi}
  ovn_ovsdb_sb: {size: 20Gi}
pod:
  replicas: {ovn_ovsdb_nb: 3, ovn_ovsdb_sb: 3, ovn_northd: 3}
  sidecars: {ovn_logging_parser: true, vector: true}
  affinity:
    anti:
      type: {default: requiredDuringSchedulingIgnoredDuringExecution}
  probes:
    ovn_northd:
      northd:
        liveness:
          enabled: true
          params: {initialDelaySeconds: 30, periodSeconds: 60, timeoutSeconds: 30}
