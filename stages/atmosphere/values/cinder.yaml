manifests: {ingress_api: false, service_ingress_api: false, job_clean: false}
pod:
  replicas: {api: 3, scheduler: 3}
  security_context:
    cinder_volume:
      container:
        cinder_volume: {privileged: true}
  mounts:
    cinder_volume:
      cinder_volume:
        volumes: [{name: cinder-tmp, emptyDir: {}}]
        volumeMounts: [{name: cinder-tmp, mountPath: /var/lib/cinder/tmp}]
conf:
  cinder:
    DEFAULT:
      log_config_append: null
      osapi_volume_workers: 8
      allowed_direct_url_schemes: cinder
      image_conversion_disable: true
      volume_name_template: volume-%s
      volume_usage_audit_period: hour
    barbican: {barbican_endpoint_type: internal}
    cors: {allowed_origins: "*"}
    oslo_messaging_notifications: {driver: noop}
    privsep_osbrick:
      helper_command: sudo cinder-rootwrap /etc/cinder/rootwrap.conf privsep-helper --config-file /etc/cinder/cinder.conf
