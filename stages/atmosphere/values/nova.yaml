manifests:
  ingress_osapi: false
  ingress_metadata: false
  ingress_novncproxy: false
  ingress_spiceproxy: false
  service_ingress_osapi: false
  service_ingress_metadata: false
  service_ingress_novncproxy: false
  service_ingress_spiceproxy: false
  job_storage_init: false
  statefulset_compute_ironic: false
labels:
  agent:
    compute_ironic: {node_selector_key: openstack-control-plane, node_selector_value: enabled}
bootstrap:
  structured:
    flavors: {enabled: false}
endpoints:
  compute_novnc_vencrypt: # the certificate with which the console proxy reaches the guests' screens
    hosts: {default: nova-novncproxy}
    host_fqdn_override:
      default:
        tls:
          secretName: nova-novncproxy-vencrypt
          commonName: nova-novncproxy
          usages: [client auth]
          issuerRef: {kind: Issuer, name: libvirt-vnc}
network:
  ssh:
    enabled: true # resizes and cold migrations copy disks over it
    key_types: [rsa, ecdsa, ed25519] # OpenSSH 10 refuses the chart's dsa
dependencies:
  static: # These two exit while Placement does not answer.
    conductor: &afterPlacement
      services:
        - {service: oslo_messaging, endpoint: internal}
        - {service: oslo_db, endpoint: internal}
        - {service: identity, endpoint: internal}
        - {service: compute, endpoint: internal}
        - {service: placement, endpoint: internal}
    scheduler: *afterPlacement
pod:
  replicas: {osapi: 3, api_metadata: 3, conductor: 3, scheduler: 3, novncproxy: 3, spiceproxy: 3}
  useHostNetwork: {novncproxy: false}
conf:
  nova:
    DEFAULT:
      log_config_append: null
      osapi_compute_workers: 8
      metadata_workers: 8
      cpu_allocation_ratio: 4.5
      ram_allocation_ratio: 0.9
      disk_allocation_ratio: 3
      allow_resize_to_same_host: true
      resume_guests_state_on_host_boot: true
    api: {list_records_by_skipping_down_cells: false}
    barbican: {barbican_endpoint_type: internal}
    cache: {backend: oslo_cache.memcache_pool}
    compute: {consecutive_build_service_disable_threshold: 0}
    conductor: {workers: 8}
    cors: {allowed_origin: "*", allow_headers: "X-Auth-Token,X-OpenStack-Nova-API-Version"}
    filter_scheduler:
      max_instances_per_host: 200
      image_properties_default_architecture: x86_64
      available_filters:
        type: multistring
        values: [nova.scheduler.filters.all_filters, nova_scheduler_filters.failure_domain_filter.FailureDomainFilter]
      enabled_filters: >-
        ComputeFilter, AggregateTypeAffinityFilter, ComputeCapabilitiesFilter, PciPassthroughFilter,
        ImagePropertiesFilter, ServerGroupAntiAffinityFilter, ServerGroupAffinityFilter, FailureDomainFilter
    glance: {enable_rbd_download: true}
    libvirt: {images_type: qcow2, live_migration_scheme: tls, swtpm_enabled: true, swtpm_user: swtpm, swtpm_group: swtpm}
    os_vif_ovs: {ovsdb_connection: "unix:/run/openvswitch/db.sock"}
    oslo_messaging_notifications: {driver: noop}
    privsep_osbrick:
      helper_command: sudo nova-rootwrap /etc/nova/rootwrap.conf privsep-helper --config-file /etc/nova/nova.conf
    scheduler: {workers: 8, max_attempts: 3, discover_hosts_in_cells_interval: 30}
    vnc: {auth_schemes: "vencrypt,none"}
    workarounds: {skip_cpu_compare_on_dest: true}
  nova_ironic:
    DEFAULT: {force_config_drive: true}
  nova_api_uwsgi: &chunkedRequests
    uwsgi: {chunked-input-limit: "4096000", http-auto-chunked: true, http-raw-body: true, need-app: true, socket-timeout: 10}
  nova_metadata_uwsgi: *chunkedRequests
