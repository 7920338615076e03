package openstack

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/ensure"
)

type network struct {
	ref
	Name            string `json:"name"`
	ProjectID       string `json:"project_id"`
	External        *bool  `json:"router:external,omitempty"`
	Shared          *bool  `json:"shared,omitempty"`
	PortSecurity    *bool  `json:"port_security_enabled,omitempty"`
	MTU             int    `json:"mtu,omitempty"`
	Type            string `json:"provider:network_type,omitempty"`
	PhysicalNetwork string `json:"provider:physical_network,omitempty"`
	SegmentationID  int    `json:"provider:segmentation_id,omitempty"`
}

type subnet struct {
	ref
	Name      string `json:"name"`
	NetworkID string `json:"network_id"`
	CIDR      string `json:"cidr"`
	IPVersion int    `json:"ip_version"`
	// Gateway is null for none, and left out for Neutron's choice.
	Gateway         json.RawMessage `json:"gateway_ip,omitempty"`
	DHCP            *bool           `json:"enable_dhcp,omitempty"`
	Pools           []pool          `json:"allocation_pools,omitempty"`
	DNS             []string        `json:"dns_nameservers,omitzero"`
	Routes          []route         `json:"host_routes,omitzero"`
	IPv6AddressMode string          `json:"ipv6_address_mode,omitempty"`
	IPv6RAMode      string          `json:"ipv6_ra_mode,omitempty"`
}

// Addresses are parsed so that two spellings of one compare equal.
type pool struct {
	Start netip.Addr `json:"start"`
	End   netip.Addr `json:"end"`
}

type route struct {
	Destination netip.Prefix `json:"destination"`
	NextHop     netip.Addr   `json:"nexthop"`
}

func (c *Cloud) neutron(path, key string, fixed ...string) kind {
	return kind{api: c.network, path: path, key: key, update: http.MethodPut, fixed: fixed}
}

// ownNetwork matches only in the session's project: an administrator sees every project's
// networks, and any tenant may call one "public".
func (c *Cloud) ownNetwork(want network) ensure.Resource[network] {
	want.ProjectID = c.ProjectID
	networks := c.neutron("networks", "network", "provider:network_type", "provider:physical_network")
	return listed(networks, want.Name, url.Values{"name": {want.Name}, "project_id": {c.ProjectID}}, want)
}

// EnsureNetwork converges a network and its subnets, and returns its ID.
func (c *Cloud) EnsureNetwork(ctx context.Context, n config.CloudNetwork) (string, error) {
	id, err := converge(ctx, c, c.ownNetwork(network{
		Name: n.Name, External: n.External, Shared: n.Shared, PortSecurity: n.PortSecurity, MTU: n.MTU,
		Type: n.Type, PhysicalNetwork: n.PhysicalNetwork, SegmentationID: n.SegmentationID,
	}))
	if err != nil {
		return "", err
	}
	for _, s := range n.Subnets {
		if err := c.ensureSubnet(ctx, id, s); err != nil {
			return "", fmt.Errorf("network %s: %w", n.Name, err)
		}
	}
	return id, nil
}

func (c *Cloud) ensureSubnet(ctx context.Context, networkID string, s config.Subnet) error {
	want, err := newSubnet(networkID, s)
	if err != nil {
		return fmt.Errorf("subnet %s: %w", s.Name, err)
	}
	subnets := c.neutron("subnets", "subnet", "cidr", "ip_version", "ipv6_address_mode", "ipv6_ra_mode")
	resource := listed(subnets, s.Name, url.Values{"name": {s.Name}, "network_id": {networkID}}, want)
	differs := resource.Differs
	resource.Differs = func(have subnet) (ensure.Changes, error) { return differs(have.sorted()) }
	_, err = converge(ctx, c, resource)
	return err
}

func newSubnet(networkID string, s config.Subnet) (subnet, error) {
	prefix, err := netip.ParsePrefix(s.CIDR)
	address := func(text string) netip.Addr {
		parsed, problem := netip.ParseAddr(text)
		err = cmp.Or(err, problem)
		return parsed
	}
	want := subnet{
		Name: s.Name, NetworkID: networkID, CIDR: prefix.String(), IPVersion: 4, DHCP: s.DHCP, DNS: s.DNS,
		IPv6AddressMode: s.IPv6AddressMode, IPv6RAMode: s.IPv6RAMode,
	}
	if prefix.Addr().Is6() {
		want.IPVersion = 6
	}
	if s.Gateway == config.NoGateway {
		want.Gateway = json.RawMessage("null")
	} else if s.Gateway != "" {
		want.Gateway = json.RawMessage(strconv.Quote(address(s.Gateway).String()))
	}
	for _, p := range s.Pools {
		want.Pools = append(want.Pools, pool{address(p.Start), address(p.End)})
	}
	if s.Routes != nil {
		want.Routes = []route{}
	}
	for _, r := range s.Routes {
		destination, problem := netip.ParsePrefix(r.Destination)
		err = cmp.Or(err, problem)
		want.Routes = append(want.Routes, route{destination, address(r.NextHop)})
	}
	return want.sorted(), err
}

// sorted orders the lists that Neutron returns in an order of its own.
func (s subnet) sorted() subnet {
	slices.SortFunc(s.Pools, func(a, b pool) int { return a.Start.Compare(b.Start) })
	slices.SortFunc(s.Routes, func(a, b route) int {
		return cmp.Or(a.Destination.Compare(b.Destination), a.NextHop.Compare(b.NextHop))
	})
	return s
}
