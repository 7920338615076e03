manifests: {ingress_api: false, service_ingress_api: false, job_manage_cleaning_network: false}
bootstrap: # the stage makes the images and the network itself
  image: {enabled: false}
  network: {enabled: false}
  object_store: {enabled: false}
dependencies:
  static:
    api: &withoutCleaningNetwork
      jobs: [ironic-db-sync, ironic-ks-user, ironic-ks-endpoints, ironic-rabbit-init]
    conductor: *withoutCleaningNetwork
pod:
  replicas: {api: 3, conductor: 3}
  affinity:
    anti:
      type: {conductor: requiredDuringSchedulingIgnoredDuringExecution}
conf:
  ironic:
    DEFAULT:
      log_config_append: null
      enabled_network_interfaces: flat,neutron
      default_network_interface: flat
      rbac_service_role_elevated_access: true
    conductor: {clean_step_priority_override: "deploy.erase_devices_express:5"}
    deploy: {erase_devices_priority: 0, erase_devices_metadata_priority: 0}
    pxe: {kernel_append_params: ipa-insecure=true systemd.journald.forward_to_console=yes}
    service_catalog: {valid_interfaces: public}
