package atmosphere

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/openstack"
	"github.com/stackctl/stackctl/stack/spec"
)

// The outputs of octavia, with the settings that take them.
const (
	octaviaNetworkOutput       = "network-id"        // amp_boot_network_list
	octaviaFlavorOutput        = "flavor-id"         // amp_flavor_id
	octaviaImageOwnerOutput    = "image-owner-id"    // amp_image_owner_id
	octaviaSecurityGroupOutput = "security-group-id" // amp_secgroup_list
	octaviaControllersOutput   = "health-managers"   // controller_ip_port_list
)

// amphoraKeyName is amp_ssh_key_name, and the Secret whose id_rsa.pub is registered under it.
const amphoraKeyName = "octavia-amphora-ssh-key"

const heartbeatPort = 5555

// octaviaResources makes what Octavia's values refer to, and lifts the quotas of project admin. It goes
// between the step that makes Secret amphoraKeyName and the chart, and needs keystone, glance, nova,
// neutron and, if it is on, cinder.
func (c *catalogue) octaviaResources() spec.Step {
	settings := c.cfg.Cloud.Octavia
	inputs := func(env *spec.Env) []string {
		return slices.Concat([]string{asInput(settings)}, c.quotaServices(), controllerNames(env))
	}
	return spec.Step{
		Name: "resources", Needs: append(c.quotaServices(), "glance"), AfterReady: true,
		Action: prefetching([]config.GuestImage{settings.Image},
			c.cloudAction("create the amphorae's network, flavor, key and image", inputs, c.ensureAmphoraResources)),
	}
}

func (c *catalogue) ensureAmphoraResources(ctx context.Context, env *spec.Env, cloud *openstack.Cloud) error {
	settings := c.cfg.Cloud.Octavia
	if err := cloud.LiftQuotas(ctx, cloud.ProjectID, c.enabled("cinder")); err != nil {
		return err
	}
	if err := ensureManagementNetwork(ctx, env, cloud, settings.ManagementCIDR); err != nil {
		return err
	}
	flavorID, err := cloud.EnsureFlavor(ctx, settings.Flavor)
	if err != nil {
		return err
	}
	env.Publish(octaviaFlavorOutput, flavorID)
	env.Publish(octaviaImageOwnerOutput, cloud.ProjectID)
	publicKey, err := secretValue(ctx, env, openStackNamespace, amphoraKeyName, "id_rsa.pub")
	if err != nil {
		return err
	}
	if err := cloud.EnsureKeyPair(ctx, amphoraKeyName, publicKey); err != nil {
		return err
	}
	_, err = ensureImage(ctx, env, cloud, settings.Image)
	return err
}

// ensureManagementNetwork gives each controller a port, from which alone the amphorae accept connections.
func ensureManagementNetwork(ctx context.Context, env *spec.Env, cloud *openstack.Cloud, cidr string) error {
	networkID, err := cloud.EnsureNetwork(ctx, config.CloudNetwork{
		Name: "lb-mgmt-net", Subnets: []config.Subnet{{Name: "lb-mgmt-subnet", CIDR: cidr, Gateway: config.NoGateway}},
	})
	if err != nil {
		return err
	}
	addresses, err := ensureHealthManagerPorts(ctx, cloud, networkID, controllerNames(env))
	if err != nil {
		return err
	}
	var managers []string
	var rules []openstack.Rule
	for _, address := range addresses {
		managers = append(managers, netip.AddrPortFrom(address, heartbeatPort).String())
		for _, port := range []int{22, 9443} {
			rules = append(rules, openstack.Rule{Protocol: "tcp", Port: port, From: address.String() + "/32"})
		}
	}
	groupID, err := cloud.EnsureSecurityGroup(ctx, cloud.ProjectID, "lb-mgmt-sec-grp", rules)
	if err != nil {
		return err
	}
	slices.Sort(managers)
	env.Publish(octaviaNetworkOutput, networkID)
	env.Publish(octaviaSecurityGroupOutput, groupID)
	env.Publish(octaviaControllersOutput, strings.Join(managers, ","))
	return nil
}

func ensureHealthManagerPorts(
	ctx context.Context, cloud *openstack.Cloud, networkID string, nodes []string,
) ([]netip.Addr, error) {
	if len(nodes) == 0 {
		return nil, errors.New("no node is a controller, so the health manager has nowhere to run")
	}
	groupID, err := cloud.EnsureSecurityGroup(ctx, cloud.ProjectID, "lb-health-mgr-sec-grp", []openstack.Rule{
		{Protocol: "udp", Port: heartbeatPort},
		{Protocol: "udp", Port: 10514}, {Protocol: "udp", Port: 20514},
		{Protocol: "tcp", Port: 10514}, {Protocol: "tcp", Port: 20514},
	})
	if err != nil {
		return nil, err
	}
	owners := map[string]string{}
	var addresses []netip.Addr
	for _, node := range nodes {
		// The health manager looks for its port under this name.
		name := "octavia-health-manager-port-" + openstack.ShortName(node)
		if other, taken := owners[name]; taken {
			return nil, fmt.Errorf("controllers %s and %s would share port %s: their short names must differ", other, node, name)
		}
		owners[name] = node
		address, err := cloud.EnsurePort(ctx, openstack.Port{
			Name: name, NetworkID: networkID, DeviceOwner: "octavia:health-mgr", SecurityGroupID: groupID, Node: node,
		})
		if err != nil {
			return nil, err
		}
		addresses = append(addresses, address)
	}
	return addresses, nil
}

func controllerNames(env *spec.Env) []string {
	var names []string
	for _, node := range env.Facts.Nodes {
		if node.Controller {
			names = append(names, node.Name)
		}
	}
	return names
}

// quotaServices are the stages that lifting a project's quotas needs.
func (c *catalogue) quotaServices() []string {
	return append([]string{"keystone", "nova", "neutron"}, c.ifEnabled("cinder")...)
}
