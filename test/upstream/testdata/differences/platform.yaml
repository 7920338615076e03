- what: Cilium's pod range is the cluster's own, or 10.244.0.0/16. A running Cilium keeps its range.
  why: Atmosphere's 10.0.0.0/8 covers the Service range and most private networks.
  match:
    - values cilium ipam.operator.clusterPoolIPv4PodCIDRList*
- what: Cilium's operator runs on the OpenStack controllers.
  why: An existing cluster may have no node with kubeadm's control-plane label.
  match:
    - values cilium operator.nodeSelector.*
- what: Every image is given to its chart with its own registry and tag.
  why: An override then applies whole. Without one, the same images run.
  match:
    - values {goldpinger,node-feature-discovery,prometheus-pushgateway} image.tag
    - values rabbitmq-cluster-operator {global.imageRegistry,*.registry}
- what: The ConfigMap `atmosphere-ca-bundle` holds the public roots and the cloud's CA. Grafana and the login proxies verify Keycloak with it.
  why: Atmosphere adds its CA to each host's trust store, and turns verification off in these three.
  match:
    - object ConfigMap {openstack,monitoring}/atmosphere-ca-bundle extra
    - values kube-prometheus-stack {alertmanager.alertmanagerSpec,prometheus.prometheusSpec}.*ca-certificates*
    - values kube-prometheus-stack grafana.extraConfigmapMounts*
    - values kube-prometheus-stack grafana.grafana.ini.auth.generic_oauth.tls_*
    - field SecretTemplate monitoring/* spec.template.stringData.OAUTH2_PROXY_SSL_INSECURE_SKIP_VERIFY
- what: Atmosphere's 16 sets of alert rules are outside the release.
  why: They go in once the operator's webhook is known to check them, and an unchanged run never evaluates their Jsonnet.
  match:
    - values kube-prometheus-stack additionalPrometheusRulesMap*
    - object PrometheusRule monitoring/* release
- what: Prometheus scrapes etcd's metrics port, 2381. A cluster that has Atmosphere's client certificate keeps using it.
  why: That certificate can read every Secret. On your own cluster, etcd's `listen-metrics-urls` must be reachable from pods.
  match:
    - object Secret monitoring/kube-prometheus-stack-etcd-client-cert missing
    - values kube-prometheus-stack kubeEtcd.*
    - values kube-prometheus-stack prometheus.prometheusSpec.secrets*
- what: The node exporter's ConfigMap comes from the parent chart, and Grafana's data sources have plain URLs.
  why: One certificate template then serves both sidecars. The objects are the same.
  match:
    - values kube-prometheus-stack {extraManifests,prometheus-node-exporter.extraManifests}*
    - values kube-prometheus-stack grafana.additionalDataSources*.url
- what: The database exporter reads each service's own Secret.
  why: Atmosphere's merged copy silently lacks the services installed after it, and goes stale.
  match:
    - object Secret openstack/openstack-database-exporter-dsn missing
    - field Deployment openstack/openstack-database-exporter *.env*
- what: The OpenStack exporter's `clouds.yaml` is written as JSON.
  why: Atmosphere splices the password into YAML through a shell.
  match:
    - field Deployment openstack/openstack-exporter *initContainers*.{args,command}*
- what: keepalived does not print its configuration, and restarts when the address, interface or VRID changes.
  why: The configuration holds the password, and is read only at start.
  match:
    - field DaemonSet openstack/keepalived *{command,config-hash,INTERFACE}*
- what: keepalived finds its interface by the VIP's subnet, unless `network.vipInterface` names one.
  why: Atmosphere requires a name. Nothing gives `br-ex` an address under `ha`, so it cannot be the default.
  match:
    - field DaemonSet openstack/keepalived *[{interface,/run/interface,VIP}]*
- what: "`ceph.conf` names Ceph's networks only if `storage.ceph.network` does."
  why: They are in its `[osd]` section, which clients never read.
  match:
    - values ceph-provisioners network.*
- what: The IPMI exporter's pods carry another hash of the same settings.
  why: It is SHA-256, not MD5. Taking over restarts them once.
  match:
    - field DaemonSet monitoring/ipmi-exporter *.config-hash
