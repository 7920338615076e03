manifests: {ingress: false, service_ingress: false}
pod:
  replicas: {api: 3}
conf:
  placement:
    DEFAULT: {log_config_append: null}
    database: {max_retries: -1}
    oslo_messaging_notifications: {driver: noop}
  placement_api_uwsgi:
    uwsgi: {processes: 4}
