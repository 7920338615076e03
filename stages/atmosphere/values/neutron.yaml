manifests: {ingress_server: false, service_ingress_server: false}
pod:
  replicas: {server: 3, rpc_server: 3}
  sidecars: {neutron_policy_server: true}
conf:
  neutron:
    DEFAULT:
      log_config_append: null
      api_workers: 8
      rpc_workers: 8
      rpc_response_timeout: 600
      dhcp_agents_per_network: 3
      service_plugins: qos,router,segments,trunk,vpnaas,taas,tapmirror
    cors: {allowed_origin: "*"}
    designate:
      url: http://designate-api.openstack.svc.cluster.local:9001/v2
      auth_url: http://keystone-api.openstack.svc.cluster.local:5000
    ironic: {valid_interfaces: internal}
    ngs_coordination: {backend_url: "memcached://memcached.openstack.svc.cluster.local:11211"}
    nova: {live_migration_events: true}
    oslo_messaging_notifications: {driver: noop}
    service_providers:
      service_provider: VPN:strongswan:neutron_vpnaas.services.vpn.service_drivers.ipsec.IPsecVPNDriver:default
  dhcp_agent:
    DEFAULT: {enable_isolated_metadata: true}
  l3_agent:
    AGENT: {extensions: vpnaas}
    vpnagent:
      vpn_device_driver: neutron_vpnaas.services.vpn.device_drivers.strongswan_ipsec.StrongSwanDriver
  taas_plugin:
    service_providers:
      service_provider: TAAS:TAAS:neutron_taas.services.taas.service_drivers.taas_rpc.TaasRpcDriver:default
  plugins:
    taas:
      taas: {enabled: true}
    ml2_conf:
      ml2: {type_drivers: "flat,gre,vlan,vxlan", extension_drivers: "dns_domain_ports,port_security,qos"}
      ml2_type_gre: {tunnel_id_ranges: "1:1000"}
      ml2_type_vlan: {network_vlan_ranges: "external:1:4094"}
