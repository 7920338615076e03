deploymentMode: SingleBinary
read: {replicas: 0}
write: {replicas: 0}
backend: {replicas: 0}
test: {enabled: false}
lokiCanary: {enabled: false}
gateway:
  nodeSelector: &controllers {openstack-control-plane: enabled}
singleBinary:
  replicas: 1
  nodeSelector: *controllers
  persistence: {size: 256Gi}
  extraVolumes:
    - {name: rules, configMap: {name: loki-alerting-rules}}
  extraVolumeMounts:
    - {name: rules, mountPath: /var/loki/rulestorage/fake} # "fake" is the tenant when auth is off
loki:
  auth_enabled: false
  server: {log_level: warn}
  commonConfig: {replication_factor: 1}
  storage: {type: filesystem}
  limits_config: {retention_period: 30d, max_label_names_per_series: 25}
  schemaConfig:
    configs:
      - {from: "2024-04-01", schema: v13, store: tsdb, object_store: filesystem, index: {prefix: index_, period: 24h}}
  compactor:
    working_directory: /var/loki/compactor
    compaction_interval: 10m
    delete_request_store: filesystem
    retention_enabled: true
    retention_delete_delay: 2h
    retention_delete_worker_count: 150
  rulerConfig:
    enable_api: true
    enable_alertmanager_v2: true
    alertmanager_url: http://alertmanager-operated.monitoring:9093
    rule_path: /var/loki/rules-temp
    ring: {kvstore: {store: inmemory}}
    storage: {type: local, local: {directory: /var/loki/rulestorage}}
