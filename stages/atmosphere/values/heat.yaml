manifests: {ingress_api: false, ingress_cfn: false, service_ingress_api: false, service_ingress_cfn: false}
endpoints:
  identity:
    path: {public: /v3}
pod:
  replicas: {api: 3, cfn: 3, cloudwatch: 3, engine: 3}
conf:
  heat:
    DEFAULT:
      log_config_append: null
      num_engine_workers: 8
      rpc_response_timeout: 600
      # Guests talk to Heat and Keystone, so they are given the public addresses.
      default_deployment_signal_transport: HEAT_SIGNAL
      default_software_config_transport: POLL_SERVER_HEAT
      server_keystone_endpoint_type: public
    clients_keystone: {endpoint_type: publicURL}
    heat_api: {workers: 8}
    heat_api_cfn: {workers: 8}
    heat_api_cloudwatch: {workers: 8}
    oslo_messaging_notifications: {driver: noop}
