nodeSelector: {openstack-control-plane: enabled}
resources:
  limits: {cpu: 500m}
