# Volumes and their backups in Ceph.
storage: ceph
ceph_client: {internal_ceph_backend: rbd1}
conf:
  cinder:
    DEFAULT:
      enabled_backends: rbd1
      default_volume_type: rbd1
      backup_driver: cinder.backup.drivers.ceph.CephBackupDriver
      backup_ceph_pool: cinder.backups
      backup_ceph_user: cinderbackup
      backup_ceph_conf: /etc/ceph/ceph.conf
  ceph:
    pools:
      cinder.volumes: {app_name: cinder-volume, chunk_size: 8, crush_rule: replicated_rule}
      backup: {app_name: cinder-backup, chunk_size: 8, crush_rule: replicated_rule}
  backends:
    rbd1:
      volume_backend_name: rbd1
      volume_driver: cinder.volume.drivers.rbd.RBDDriver
      rbd_pool: cinder.volumes
      rbd_user: cinder
      rbd_ceph_conf: /etc/ceph/ceph.conf
      rbd_secret_uuid: 457eb676-33da-42ec-9a8c-9293d545c337 # libvirt's name for the key, not the key
      rbd_store_chunk_size: 8
      rbd_max_clone_depth: 5
      rbd_flatten_volume_from_snapshot: false
      rados_connect_timeout: -1
      report_discard_supported: true
      image_volume_cache_enabled: true
      image_volume_cache_max_count: 50
      image_volume_cache_max_size_gb: 200
