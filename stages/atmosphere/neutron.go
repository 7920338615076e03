package atmosphere

import (
	"context"
	"time"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
)

func (c *catalogue) neutron() service {
	s := service{
		name: "neutron", summary: "Networks", estimate: 3 * time.Minute,
		uses:      []string{"openvswitch", "nova", "neutron-coredns"},
		endpoints: apiEndpoints + "network compute compute_metadata load_balancer dns baremetal",
		images: identityImages + "bootstrap rabbit_init netoffload neutron_db_sync neutron_server neutron_rpc_server " +
			"neutron_policy_server neutron_dhcp neutron_l3 neutron_l2gw neutron_metadata neutron_ovn_metadata neutron_ovn_vpn " +
			"neutron_openvswitch_agent neutron_linuxbridge_agent neutron_sriov_agent neutron_sriov_agent_init " +
			"neutron_bagpipe_bgp neutron_bgp_dragent neutron_ironic_agent neutron_ironic_agent_init neutron_netns_cleanup_cron",
		upstream: portPolicy,
		values:   c.neutronValues,
		slowProbes: []container{
			{"neutron-server", 0}, {"neutron-dhcp-agent", 0}, {"neutron-l3-agent", 0}, {"neutron-metadata-agent", 0},
		},
		rpcProbes: []container{{"neutron-dhcp-agent", 0}, {"neutron-l3-agent", 0}},
		patches:   c.interfaceGuard("neutron-ovs-agent"),
		after:     append(c.gatewaySteps(), c.neutronNetworks()),
	}
	if c.cfg.Network.Backend == config.OVN {
		s.uses = append(c.ifEnabled("neutron-coredns"), "openvswitch", "nova", "ovn")
		s.slowProbes = []container{{"neutron-server", 0}, {"neutron-ovn-metadata-agent", 0}, {"neutron-ovn-vpn-agent", 0}}
		s.rpcProbes, s.patches = nil, nil
	}
	return s
}

// portPolicy lets members pair addresses on a shared network, once the policy server beside the API has agreed.
func portPolicy(ctx context.Context, env *spec.Env) (config.Values, error) {
	rules, err := roleSetting[config.Values](ctx, env,
		"neutron/vars/main.yml", "__neutron_policy_server_helm_values.conf.policy")
	return valueAt("conf.policy", rules), err
}

func (c *catalogue) neutronValues(env *spec.Env) (config.Values, error) {
	values := config.Values{
		"network.backend":        []any{string(c.cfg.Network.Backend)},
		"conf.neutron.designate": c.serviceUser("neutron", env),
		"conf.neutron.placement": c.serviceUser("neutron", env),

		"conf.metadata_agent.DEFAULT.metadata_proxy_shared_secret": metadataSecret(env),
	}
	if c.enabled("designate") {
		values["conf.neutron.DEFAULT.external_dns_driver"] = "designate"
	}
	if !c.ha() { // a highly available router needs a second agent
		values["conf.neutron.DEFAULT.l3_ha"] = false
		values["conf.neutron.DEFAULT.dhcp_agents_per_network"] = int64(1)
	}
	ovn := c.cfg.Network.Backend == config.OVN
	// Without a resolver OVN hands guests the cluster's own, which the gateway blocks.
	if !ovn || c.enabled("neutron-coredns") {
		resolver, err := c.guestResolver(env)
		if err != nil {
			return nil, err
		}
		setting := "conf.dhcp_agent.DEFAULT.dnsmasq_dns_servers"
		if ovn {
			setting = "conf.neutron.ovn.dns_servers"
		}
		values[setting] = resolver
	}
	if ovn {
		values["conf.ovn_metadata_agent.DEFAULT.metadata_proxy_shared_secret"] = metadataSecret(env)
		return staticValues("neutron-ovn", nested(values))
	}
	return config.Merge(nested(values), nested(c.externalBridgeValues())), nil
}
