manifests: {ingress_api: false, service_ingress_api: false}
pod:
  replicas: {server: 3}
  security_context:
    horizon: &horizonGroup
      pod: {fsGroup: 42424}
    db_sync: *horizonGroup
    tests: *horizonGroup
conf:
  horizon:
    extra_panels:
      [designatedashboard, heat_dashboard, ironic_ui, magnum_ui, manila_ui, monitoring, neutron_vpnaas_dashboard, octavia_dashboard]
    local_settings:
      config: # the chart writes these into Python as they are
        disallow_iframe_embed: "True"
        secure_proxy_ssl_header: "True"
        openstack_enable_password_retrieve: "True"
        openstack_cinder_features: {enable_backup: "True"}
        horizon_images_upload_mode: direct
