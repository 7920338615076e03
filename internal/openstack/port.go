package openstack

import (
	"context"
	"fmt"
	"net/netip"
	"net/url"
	"strings"

	"github.com/stackctl/stackctl/internal/ensure"
)

// Port is a port that a node plugs in by itself.
type Port struct {
	Name, NetworkID, DeviceOwner string
	SecurityGroupID              string
	// Node is the Kubernetes node that the port is bound to.
	Node string
}

type port struct {
	ref
	Name           string   `json:"name"`
	NetworkID      string   `json:"network_id"`
	DeviceOwner    string   `json:"device_owner"`
	Host           string   `json:"binding:host_id"`
	SecurityGroups []string `json:"security_groups"`
	FixedIPs       []struct {
		Address netip.Addr `json:"ip_address"`
	} `json:"fixed_ips,omitempty"`
}

// EnsurePort converges a port and returns its address.
func (c *Cloud) EnsurePort(ctx context.Context, p Port) (netip.Addr, error) {
	host, err := c.agentHost(ctx, p.Node)
	if err != nil {
		return netip.Addr{}, err
	}
	have, err := ensure.Converge(ctx, c.progress, listed(c.neutron("ports", "port"), p.Name,
		url.Values{"name": {p.Name}, "network_id": {p.NetworkID}},
		port{
			Name: p.Name, NetworkID: p.NetworkID, DeviceOwner: p.DeviceOwner,
			Host: host, SecurityGroups: []string{p.SecurityGroupID},
		}))
	if err != nil {
		return netip.Addr{}, err
	}
	if len(have.FixedIPs) == 0 {
		return netip.Addr{}, fmt.Errorf("port %s has no address: delete it and run again", p.Name)
	}
	return have.FixedIPs[0].Address, nil
}

// agentHost returns the name by which Neutron knows a node. Agents register under the fully
// qualified name, which Kubernetes may not know, and a port bound to any other name stays down.
func (c *Cloud) agentHost(ctx context.Context, node string) (string, error) {
	type agent struct {
		Host  string `json:"host"`
		Alive bool   `json:"alive"`
	}
	agents, err := retry[[]agent](ctx, c, "Neutron's agents", c.network, "agents", "agents")
	host := node
	for _, a := range agents {
		if ShortName(a.Host) != ShortName(node) {
			continue
		}
		host = a.Host
		if a.Alive {
			break
		}
	}
	return host, err
}

// ShortName is a host's name up to the first dot.
func ShortName(host string) string {
	short, _, _ := strings.Cut(host, ".")
	return short
}
