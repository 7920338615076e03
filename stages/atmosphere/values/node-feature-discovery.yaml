master:
  nodeSelector: {openstack-control-plane: enabled}
