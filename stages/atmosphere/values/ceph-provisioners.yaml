pod:
  labels: {include_app_kubernetes_io: false}
# Only the ConfigMaps remain.
manifests:
  configmap_bin: false
  configmap_bin_common: false
  deployment_cephfs_provisioner: false
  deployment_csi_rbd_provisioner: false
  deployment_rbd_provisioner: false
  job_cephfs_client_key: false
  job_namespace_client_key: false
  job_namespace_client_key_cleaner: false
  storageclass: false
