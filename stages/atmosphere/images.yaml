# Each pinned image, with the keys by which charts and images.overrides name it.
# ORC and Cluster API are absent: their images follow the selected version.
docker.io/bitnamilegacy/redis-exporter:1.67.0-debian-12-r9: [redis_exporter]
docker.io/bitnamilegacy/valkey-sentinel:8.0.2-debian-12-r4: [valkey_sentinel]
docker.io/bitnamilegacy/valkey:8.0.2-debian-12-r4: [valkey]
docker.io/bloomberg/goldpinger:3.10.1: [goldpinger]
docker.io/coredns/coredns:1.11.1: [neutron_coredns]
docker.io/envoyproxy/gateway:v1.7.0: [envoy_gateway]
docker.io/envoyproxy/ratelimit:3fb70258: [envoy_ratelimit]
docker.io/grafana/grafana:11.0.0: [grafana]
docker.io/grafana/loki:3.0.0: [loki]
docker.io/library/haproxy:2.5: [haproxy]
docker.io/library/memcached:1.6.26: [memcached]
docker.io/library/nginx:1.25: [ironic_pxe_http]
docker.io/library/rabbitmq:4.1.4-management: [rabbit_init, rabbitmq_server]
docker.io/nginxinc/nginx-unprivileged:1.24-alpine: [loki_gateway]
docker.io/percona/haproxy:2.8.15: [percona_xtradb_cluster_haproxy]
docker.io/percona/percona-xtrabackup:8.0.35-33.1: [percona_xtradb_cluster_backup]
docker.io/percona/percona-xtradb-cluster-operator:1.18.0: [percona_xtradb_cluster_operator]
docker.io/percona/percona-xtradb-cluster:8.0.42-33.1: [percona_xtradb_cluster]
docker.io/prom/pushgateway:v1.8.0: [prometheus_pushgateway]
docker.io/rabbitmqoperator/cluster-operator:2.16.1: [rabbitmq_cluster_operator]
docker.io/rabbitmqoperator/default-user-credential-updater:1.0.8: [rabbitmq_credential_updater]
docker.io/rabbitmqoperator/messaging-topology-operator:1.17.4: [rabbitmq_topology_operator]
docker.io/rancher/kubectl:v1.34.1: [kubectl]
docker.io/rancher/local-path-provisioner:v0.0.24: [local_path_provisioner]
docker.io/rook/ceph:v1.15.9: [rook_ceph]
docker.io/timberio/vector:0.38.0-debian: [vector]
ghcr.io/carvel-dev/secretgen-controller@sha256:59ec05ce5847bfd70c8e04f08b5195e918c8f6fbb947ffc91b456494a2958fd5: [secretgen_controller]
ghcr.io/containerd/busybox:1.36: [local_path_provisioner_helper]
ghcr.io/inovex/prometheus-libvirt-exporter:2.2.0: [libvirt_exporter]
ghcr.io/openstack-exporter/openstack-exporter:1.7.0: [prometheus_openstack_exporter]
ghcr.io/vexxhost/barbican:main@sha256:eab0ec0be8f8e5b3534131c494943ed5fc7379dc166db8b7b7c8ac802359330b: [barbican_api, barbican_db_sync]
ghcr.io/vexxhost/cinder:main@sha256:abbffdab1bddcb6cfbcdcd10d618c53f34f0c72cb81043957c14b3d1abe7c499:
  - cinder_api
  - cinder_backup_storage_init
  - cinder_backup
  - cinder_db_sync
  - cinder_scheduler
  - cinder_storage_init
  - cinder_volume_usage_audit
  - cinder_volume
ghcr.io/vexxhost/designate:main@sha256:08f191cc2c03c0859849efe52f0a9a3757c1707235dae6943978bdf92f9d0b33:
  - designate_api
  - designate_central
  - designate_db_sync
  - designate_mdns
  - designate_producer
  - designate_sink
  - designate_worker
ghcr.io/vexxhost/glance:main@sha256:b9c065d575cf30d0316d3f1f3cdbde9c153faecc37ed467d62a44049084669ed:
  - glance_api
  - glance_db_sync
  - glance_metadefs_load
  - glance_registry
  - glance_storage_init
ghcr.io/vexxhost/heat:main@sha256:3be2b3d1ab07714491f915307416d288783e484669a4b58a8fe3b7412b97044c:
  - bootstrap
  - db_drop
  - db_init
  - heat_api
  - heat_cfn
  - heat_cloudwatch
  - heat_db_sync
  - heat_engine_cleaner
  - heat_engine
  - heat_purge_deleted
  - ironic_manage_cleaning_network
  - ironic_retrive_cleaning_network
  - ironic_retrive_swift_config
  - keystone_credential_cleanup
  - keystone_domain_manage
  - ks_endpoints
  - ks_service
  - ks_user
  - nova_cell_setup_init
  - nova_service_cleaner
  - nova_storage_init
  - octavia_health_manager_init
ghcr.io/vexxhost/horizon:main@sha256:e247f40cb27eeee024767f30f923c37f48c3f86fa3590a3639a494f43cc29e88: [horizon_db_sync, horizon]
ghcr.io/vexxhost/ironic:main@sha256:3cf3aa6e1fef6204e9dfc4e0df5f7cc781d4b555549bb1b768b6149725407ea5:
  - ironic_api
  - ironic_conductor
  - ironic_db_sync
  - ironic_pxe_init
  - ironic_pxe
ghcr.io/vexxhost/keepalived:latest@sha256:b794c04706ec6914fc3635e23c9d6a95351dec4c0d320eb83ae5a781b791e30d: [keepalived]
ghcr.io/vexxhost/keystone:main@sha256:d82122679914bcf9121e951e754da7f4c93cb02c79414694547aa6314530cddb:
  - keystone_api
  - keystone_credential_rotate
  - keystone_credential_setup
  - keystone_db_sync
  - keystone_fernet_rotate
  - keystone_fernet_setup
ghcr.io/vexxhost/kubernetes-entrypoint:edge: [dep_check]
ghcr.io/vexxhost/libvirt-tls-sidecar:v1.0.2@sha256:c994bf3302a9ae9d8e356ed1e192d4e2f8f9d290e89499d30bb75f285eb55074: [libvirt_tls_sidecar]
ghcr.io/vexxhost/libvirtd:main@sha256:3d8ac580f9a3235c9fdd27cda89717a651e34c9b029ae884d8b3fdbcc7bde2a8: [ceph_config_helper, libvirt]
ghcr.io/vexxhost/magnum:main@sha256:be30fc62b97ee15502c211cc1c73ae698a47d9ea7d5982a396db1d677f2088aa:
  - magnum_api
  - magnum_cluster_api_proxy
  - magnum_conductor
  - magnum_db_sync
ghcr.io/vexxhost/manila:main@sha256:42eae6acdc2ab6be7908d9f96303776f796349bed866e1808452a8507d82a7a2:
  - manila_api
  - manila_data
  - manila_db_sync
  - manila_scheduler
  - manila_share
ghcr.io/vexxhost/netoffload:main@sha256:cad35bee17396beaff4f4f95c19c3a68d1476b812dbf5c0497c7c12a17c00124: [netoffload]
ghcr.io/vexxhost/neutron:main@sha256:55f9c67dda4cc7082739eea7cb21810862a56aac6fe8107a5f31627c601ab23e:
  - neutron_bagpipe_bgp
  - neutron_bgp_dragent
  - neutron_db_sync
  - neutron_dhcp
  - neutron_ironic_agent_init
  - neutron_ironic_agent
  - neutron_l2gw
  - neutron_l3
  - neutron_linuxbridge_agent
  - neutron_metadata
  - neutron_netns_cleanup_cron
  - neutron_openvswitch_agent
  - neutron_ovn_metadata
  - neutron_ovn_vpn
  - neutron_server
  - neutron_rpc_server
  - neutron_sriov_agent_init
  - neutron_sriov_agent
  - neutron_policy_server
  - ovn_logging_parser
ghcr.io/vexxhost/nova-ssh:main@sha256:b5063b69ce4c8cbccc92c911c10849fe9481c8d0bdb6db0c2372a149144e534c: [nova_compute_ssh]
ghcr.io/vexxhost/nova:main@sha256:4d20ff43a98cfa92485d805f8724266e75c27ed46a4c955681c11dfb94a9995e:
  - nova_api
  - nova_archive_deleted_rows
  - nova_cell_setup
  - nova_compute_ironic
  - nova_compute
  - nova_conductor
  - nova_consoleauth
  - nova_db_sync
  - nova_novncproxy_assets
  - nova_novncproxy
  - nova_placement
  - nova_scheduler
  - nova_spiceproxy_assets
  - nova_spiceproxy
ghcr.io/vexxhost/octavia:main@sha256:13bfd0f2e24ca220fa66a1996c6e403fcf2b8ddb2cc86705ea250c5f65fb4487:
  - octavia_api
  - octavia_db_sync
  - octavia_health_manager
  - octavia_housekeeping
  - octavia_worker
ghcr.io/vexxhost/openstack-database-exporter:v1.1.0@sha256:b8ae955645124e5d6054a3ce98069169e29dc1464d7979a4431f496ead50958e: [prometheus_openstack_database_exporter]
ghcr.io/vexxhost/openvswitch:v3.3.6-6: [openvswitch_db_server, openvswitch_vswitchd]
ghcr.io/vexxhost/ovn-bgp-agent:main@sha256:98f80380aec29ea1cedd9a923edb411706fb7528bfe13daae6dd086e40997d55: [ovn_bgp_agent]
ghcr.io/vexxhost/ovn:v24.03.7-3@sha256:deb1966eff94d8da072a3647db63546722094deb3ef34b6b464609bcba61887a:
  - ovn_controller
  - ovn_controller_kubectl
  - ovn_northd
  - ovn_ovsdb_nb
  - ovn_ovsdb_sb
ghcr.io/vexxhost/placement:main@sha256:ae9d401c35c837d9c7dc3b0dbbe1b183545949eefb9c3b594ba08084c2cf85ca: [placement_db_sync, placement]
ghcr.io/vexxhost/pod-tls-sidecar:v1.0.0: [pod_tls_sidecar]
ghcr.io/vexxhost/staffeln:main@sha256:07d2b543e9df7b07a042180edd7eb2a49dfb199ff31b32ee578e46d9be2f3c4f:
  - staffeln_db_sync
  - staffeln_conductor
  - staffeln_api
packages.vexxhost.com/smartctl-exporter:0.14.0-1: [prometheus_smartctl_exporter]
quay.io/brancz/kube-rbac-proxy:v0.12.0: [kube_rbac_proxy]
quay.io/ceph/ceph:v18.2.7: [ceph]
quay.io/cephcsi/cephcsi:v3.11.0: [csi_rbd_plugin]
quay.io/cilium/cilium:v1.14.8: [cilium_node]
quay.io/cilium/operator-generic:v1.14.8: [cilium_operator]
quay.io/frrouting/frr:9.1.0: [frr]
quay.io/jetstack/cert-manager-acmesolver:v1.15.5: [cert_manager_acmesolver]
quay.io/jetstack/cert-manager-cainjector:v1.15.5: [cert_manager_cainjector]
quay.io/jetstack/cert-manager-controller:v1.15.5: [cert_manager_controller]
quay.io/jetstack/cert-manager-startupapicheck:v1.15.5: [cert_manager_startupapicheck]
quay.io/jetstack/cert-manager-webhook:v1.15.5: [cert_manager_webhook]
quay.io/keycloak/keycloak:24.0.5-0: [keycloak]
quay.io/kiwigrid/k8s-sidecar:1.26.1: [grafana_sidecar]
quay.io/metallb/frr-k8s:v0.0.17: [frr_k8s]
quay.io/oauth2-proxy/oauth2-proxy:v7.6.0: [oauth2_proxy]
quay.io/prometheus-operator/prometheus-config-reloader:v0.73.0: [prometheus_config_reloader]
quay.io/prometheus-operator/prometheus-operator:v0.74.0: [prometheus_operator]
quay.io/prometheus/alertmanager:v0.27.0: [alertmanager]
quay.io/prometheus/memcached-exporter:v0.14.3: [prometheus_memcached_exporter]
quay.io/prometheus/mysqld-exporter:v0.17.0: [prometheus_mysqld_exporter]
quay.io/prometheus/node-exporter:v1.8.1: [prometheus_node_exporter]
quay.io/prometheus/prometheus:v2.51.2: [prometheus]
quay.io/prometheuscommunity/ipmi-exporter:v1.10.1@sha256:0662cadaf268b6718f0f66429047cb23566ab3e4c175f25eaf588416a7b035e8: [prometheus_ipmi_exporter]
quay.io/vexxhost/magnum-cluster-api-registry:latest: [magnum_registry]
registry.k8s.io/defaultbackend-amd64:1.5: [ingress_nginx_default_backend]
registry.k8s.io/ingress-nginx/controller:v1.12.1: [ingress_nginx_controller]
registry.k8s.io/ingress-nginx/kube-webhook-certgen:v1.5.2: [ingress_nginx_kube_webhook_certgen]
registry.k8s.io/ingress-nginx/kube-webhook-certgen:v20221220-controller-v1.5.1-58-g787ea74b6: [prometheus_operator_kube_webhook_certgen]
registry.k8s.io/kube-state-metrics/kube-state-metrics:v2.12.0: [kube_state_metrics]
registry.k8s.io/nfd/node-feature-discovery:v0.15.4: [node_feature_discovery]
registry.k8s.io/sig-storage/csi-attacher:v4.5.0: [csi_rbd_attacher]
registry.k8s.io/sig-storage/csi-node-driver-registrar:v2.10.0: [csi_node_driver_registrar]
registry.k8s.io/sig-storage/csi-provisioner:v4.0.0: [csi_rbd_provisioner]
registry.k8s.io/sig-storage/csi-resizer:v1.10.0: [csi_rbd_resizer]
registry.k8s.io/sig-storage/csi-snapshotter:v7.0.0: [csi_rbd_snapshotter]
