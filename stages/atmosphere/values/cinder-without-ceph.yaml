# Takes out all that the chart expects of Ceph, for backends that the user's own values describe.
storage: none
manifests: {job_storage_init: false, job_backup_storage_init: false, deployment_backup: false}
conf:
  backends: {rbd1: null}
dependencies:
  static:
    api: &withoutStorageInit
      jobs: [cinder-db-sync, cinder-ks-user, cinder-ks-endpoints, cinder-rabbit-init]
    scheduler: *withoutStorageInit
    volume: *withoutStorageInit
    volume_usage_audit: *withoutStorageInit
