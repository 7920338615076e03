manifests: {ingress_api: false, service_ingress_api: false}
pod:
  replicas: {api: 3, conductor: 3}
conf:
  staffeln:
    conductor: {backup_metadata_key: __staffeln_backup, retention_metadata_key: __staffeln_retention}
