manifests: {ingress_api: false, service_ingress_api: false}
pod:
  replicas: {api: 3}
conf:
  barbican:
    DEFAULT: {log_config_append: null}
    oslo_messaging_notifications: {driver: noop}
    # The chart leaves this and the keywords below null, and would write "<no value>" for them.
    barbican_api: {bind_port: 9311}
  audit_map:
    path_keywords: {secrets: None, containers: None, orders: None, quotas: None, project-quotas: None}
