helm3_hook: true
manifests: {ingress_api: false, service_ingress_api: false}
endpoints:
  valkey:
    hosts: {default: valkey}
pod:
  replicas: {api: 3, worker: 3, housekeeping: 3}
dependencies:
  static:
    bootstrap: # creates roles, and in the chart waits for nothing
      services: [{service: identity, endpoint: internal}]
conf:
  octavia:
    DEFAULT: {log_config_append: null}
    api_settings:
      default_provider_driver: amphorav2
      enabled_provider_drivers: "amphorav2:'The v2 amphora driver.',amphora:'The Octavia Amphora driver.',octavia:'Deprecated name of Amphora driver.'"
    certificates:
      endpoint_type: internalURL
      ca_certificate: /etc/octavia/certs/server/ca.crt
      ca_private_key: /etc/octavia/certs/server/tls.key
      ca_private_key_passphrase: null
    controller_worker: {workers: 4, client_ca: /etc/octavia/certs/client/ca.crt, volume_driver: volume_cinder_driver}
    haproxy_amphora: {client_cert: /etc/octavia/certs/client/tls-combined.pem, server_ca: /etc/octavia/certs/server/ca.crt}
    cinder: {endpoint_type: internalURL}
    glance: {endpoint_type: internalURL}
    nova: {endpoint_type: internalURL}
    neutron: {endpoint_type: internalURL, valid_interfaces: internal}
    service_auth: {endpoint_type: internalURL}
    oslo_messaging_notifications: {driver: noop}
    task_flow:
      jobboard_expiration_time: 100
      jobboard_redis_sentinel: atmosphere
      jobboard_redis_backend_ssl_options: "ssl:True,\
        ssl_keyfile:/etc/octavia/certs/jobboard-default/tls.key,\
        ssl_certfile:/etc/octavia/certs/jobboard-default/tls.crt,\
        ssl_ca_certs:/etc/octavia/certs/jobboard-default/ca.crt,\
        ssl_cert_reqs:required"
      jobboard_redis_sentinel_ssl_options: "ssl:True,\
        ssl_keyfile:/etc/octavia/certs/jobboard-sentinel/tls.key,\
        ssl_certfile:/etc/octavia/certs/jobboard-sentinel/tls.crt,\
        ssl_ca_certs:/etc/octavia/certs/jobboard-sentinel/ca.crt,\
        ssl_cert_reqs:required"
