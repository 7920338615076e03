manifests: {ingress_api: false, service_ingress_api: false}
endpoints:
  identity:
    path: {public: /v3}
pod:
  replicas: {api: 3, conductor: 3}
conf:
  magnum:
    DEFAULT: {log_config_append: null}
    api: {workers: 4}
    conductor: {workers: 4}
    capi_client: {endpoint_type: internalURL}
    cluster_template: {kubernetes_allowed_network_drivers: "calico, cilium", kubernetes_default_network_driver: calico}
    drivers: {verify_ca: false}
    keystone_auth: {user_domain_name: service, insecure: true}
    keystone_authtoken: {insecure: true}
    nova_client: {api_version: "2.15"}
