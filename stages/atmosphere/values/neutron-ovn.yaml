# Merged over neutron.yaml when OVN does the switching, routing and DHCP.
manifests:
  daemonset_ovs_agent: false
  daemonset_dhcp_agent: false
  daemonset_l3_agent: false
  daemonset_metadata_agent: false
  daemonset_ovn_metadata_agent: true
  daemonset_ovn_vpn_agent: true
# The servers find OVN's databases in variables that a container gets only for Services older than itself.
endpoints:
  ovn_ovsdb_nb:
    hosts: {default: ovn-ovsdb-nb}
  ovn_ovsdb_sb:
    hosts: {default: ovn-ovsdb-sb}
dependencies:
  dynamic:
    targeted:
      ovn:
        server:
          services: [{service: ovn_ovsdb_nb, endpoint: internal}, {service: ovn_ovsdb_sb, endpoint: internal}]
conf:
  neutron:
    DEFAULT:
      service_plugins: qos,ovn-router,segments,trunk,log,ovn-vpnaas,taas,tapmirror
    ovn: {ovn_emit_need_to_frag: true}
    service_providers:
      service_provider: VPN:strongswan:neutron_vpnaas.services.vpn.service_drivers.ovn_ipsec.IPsecOvnVPNDriver:default
  ovn_vpn_agent:
    AGENT: {extensions: vpnaas}
    vpnagent:
      vpn_device_driver: neutron_vpnaas.services.vpn.device_drivers.ovn_ipsec.OvnStrongSwanDriver
  taas_plugin:
    service_providers:
      service_provider: TAAS:TAAS:neutron_taas.services.taas.service_drivers.ovn.taas_ovn.TaasOvnDriver:default
  plugins:
    ml2_conf:
      agent: {extensions: log}
      ml2: {type_drivers: "flat,vlan,geneve", tenant_network_types: geneve}
