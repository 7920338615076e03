nodeSelector: {openstack-control-plane: enabled}
resources:
  limits: {cpu: 1}
# The csi stage brings the driver.
csi: {enableRbdDriver: false, enableCephfsDriver: false}
