manifests: {ingress_api: false, service_ingress_api: false, job_credential_cleanup: false}
pod:
  replicas: {api: 3}
dependencies:
  static:
    rabbit_init: # the chart leaves this Job to fail until the broker is up
      services: [{service: oslo_messaging, endpoint: internal}]
conf:
  keystone:
    DEFAULT: {log_config_append: null}
    auth: {methods: "password,token,application_credential"}
    cors: {allowed_origins: "*"}
    oslo_messaging_notifications: {driver: noop}
