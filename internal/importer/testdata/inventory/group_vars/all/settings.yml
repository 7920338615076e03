openstack_helm_endpoints_region_name: north
openstack_helm_endpoints_keystone_api_host: "identity.{{ cloud }}"
openstack_helm_endpoints_glance_api_host: "image.{{ cloud }}"
openstack_helm_endpoints_horizon_api_host: console.example.test
atmosphere_network_backend: ovn
atmosphere_staffeln_enabled: no
keepalived_vip: 192.0.2.10
kubernetes_keepalived_vip: 192.0.2.9
ceph_fsid: 11111111-2222-4333-8444-555555555555
cluster_issuer_acme_email: admin@example.test
cluster_issuer_acme_solver: cloudflare
cluster_issuer_acme_cloudflare_api_token: "{{ vault_cloudflare }}"
made_up_setting: 1
nova_flavors:
  - {name: small, vcpus: 1, ram: 2048, is_public: no, rxtx_factor: 2, extra_specs: {"hw:cpu_cores": 1}}
neutron_networks:
  - name: public
    external: yes
    provider_network_type: vlan
    provider_segmentation_id: 100
    subnets:
      - {name: v4, cidr: 192.0.2.0/24, no_gateway_ip: true, allocation_pool_start: 192.0.2.100, allocation_pool_end: 192.0.2.200}
keystone_helm_values:
  conf:
    keystone:
      DEFAULT: {debug: off, max_token_gracePeriod: 9000000000, ratio: 16.0, text: "off", log_config_append: null, host: "{{ inventory_hostname }}"}
coredns_helm_values: {replicaCount: 2}
percona_xtradb_cluster_spec: {pxc: {gracePeriod: 900}}
