manifests: {ingress_api: false, service_ingress_api: false}
bootstrap: {enabled: false}
pod:
  replicas: {api: 3}
conf:
  glance:
    DEFAULT:
      log_config_append: null
      workers: 8
      enable_import_methods: "[]"
      # Nova and Cinder clone an image inside Ceph when they can see where it is.
      show_image_direct_url: true
      show_multiple_locations: true
    cors: {allowed_origins: "*"}
    image_format: {disk_formats: "aki,ari,qcow2,raw"}
    oslo_messaging_notifications: {driver: noop}
    glance_store:
      rbd_store_pool: glance.images
      rbd_store_user: glance
      rbd_store_chunk_size: 8
      rbd_store_crush_rule: replicated_rule
      rbd_store_ceph_conf: /etc/ceph/ceph.conf
