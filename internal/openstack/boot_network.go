package openstack

import (
	"context"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/stackctl/stackctl/internal/ensure"
)

// placement is where a trial server is plugged in.
type placement struct {
	networkID, groupID string
	// externalID is the network of its floating IP, or empty if no router leads to one.
	externalID string
}

type router struct {
	ref
	Name    string `json:"name"`
	Gateway struct {
		NetworkID string `json:"network_id"`
	} `json:"external_gateway_info"`
}

type floatingIP struct {
	ref
	// Description stands in for the name that a floating IP lacks.
	Description string     `json:"description"`
	NetworkID   string     `json:"floating_network_id"`
	PortID      string     `json:"port_id"`
	Fixed       netip.Addr `json:"fixed_ip_address"`
	Address     netip.Addr `json:"floating_ip_address,omitzero"`
}

// attachment is a port, as far as it ties a device to a network.
type attachment struct {
	ref
	DeviceID    string `json:"device_id"`
	DeviceOwner string `json:"device_owner"`
}

// trialFilter finds what was made for a trial, by the field that holds its name.
func (c *Cloud) trialFilter(field string) url.Values {
	return url.Values{field: {TrialName}, "project_id": {c.ProjectID}}
}

// place puts the server behind a router where it can: a new one for an external network, or the one that another has.
func (c *Cloud) place(ctx context.Context, chosen network, direct bool) (place placement, err error) {
	place.networkID = chosen.ID
	switch {
	case direct:
	case ptr.Deref(chosen.External, false):
		place, err = c.routeTo(ctx, chosen.ID)
	default:
		place.externalID, err = c.externalOf(ctx, chosen.ID)
	}
	// Nova refuses a group on a network without port security.
	unguarded := place.networkID == chosen.ID && !ptr.Deref(chosen.PortSecurity, true)
	if err != nil || place.externalID == "" || unguarded {
		return place, err
	}
	if _, err := convergeWhole(ctx, c, c.securityGroup(c.ProjectID, TrialName)); err != nil {
		return place, err
	}
	place.groupID, err = c.EnsureSecurityGroup(ctx, c.ProjectID, TrialName, []Rule{{Protocol: "tcp", Port: TrialPort}})
	return place, err
}

// routeTo makes a network with a router to an external one, if that has an IPv4 gateway and the cloud has routers.
func (c *Cloud) routeTo(ctx context.Context, externalID string) (placement, error) {
	place := placement{networkID: externalID}
	outside, err := retry[[]subnet](ctx, c, "subnets", c.network, "subnets?network_id="+externalID, "subnets")
	hasGateway := func(s subnet) bool { return s.IPVersion == 4 && string(s.Gateway) != "null" }
	if err != nil || !slices.ContainsFunc(outside, hasGateway) {
		return place, err
	}
	want := router{Name: TrialName}
	want.Gateway.NetworkID = externalID
	routers := listed(c.neutron("routers", "router"), TrialName, c.trialFilter("name"), want)
	if _, err := routers.Find(ctx); ensure.Status(err) == http.StatusNotFound {
		return place, nil
	}
	routerID, err := convergeWhole(ctx, c, routers)
	if err != nil {
		return place, err
	}
	place.externalID = externalID
	if place.networkID, err = convergeWhole(ctx, c, c.ownNetwork(network{Name: TrialName})); err != nil {
		return place, err
	}
	subnetID, err := convergeWhole(ctx, c, listed(c.neutron("subnets", "subnet"), TrialName,
		url.Values{"network_id": {place.networkID}},
		subnet{Name: TrialName, NetworkID: place.networkID, CIDR: trialRange(outside), IPVersion: 4}))
	if err != nil {
		return place, err
	}
	_, err = convergeWhole(ctx, c, ensure.Resource[attachment]{
		Name: "interface of router " + TrialName,
		Find: func(ctx context.Context) ([]attachment, error) { return c.routerPorts(ctx, place.networkID) },
		Create: func(ctx context.Context) (attachment, error) {
			_, err := act[string](ctx, c.network, http.MethodPut, "routers/"+routerID+"/add_router_interface", "port_id",
				map[string]string{"subnet_id": subnetID})
			return attachment{}, err
		},
	})
	return place, err
}

// trialRange must hold neither the external network nor the node that calls the guest, so it is one kept for tests.
func trialRange(outside []subnet) string {
	usual := netip.MustParsePrefix("198.19.255.0/27")
	for _, s := range outside {
		if taken, err := netip.ParsePrefix(s.CIDR); err == nil && taken.Overlaps(usual) {
			return "192.168.255.224/27"
		}
	}
	return usual.String()
}

// externalOf returns the external network to which a router of the given one leads, if there is one.
func (c *Cloud) externalOf(ctx context.Context, networkID string) (externalID string, err error) {
	err = ensure.Retry(ctx, c.progress, "the network's routers", func() error {
		interfaces, err := c.routerPorts(ctx, networkID)
		for _, p := range interfaces {
			found, err := read[router](ctx, c.network, "routers/"+p.DeviceID, "router")
			externalID = found.Gateway.NetworkID
			if err != nil || externalID != "" {
				return err
			}
		}
		return err
	})
	return externalID, err
}

// routerPorts returns the interfaces that routers have on a network.
func (c *Cloud) routerPorts(ctx context.Context, networkID string) ([]attachment, error) {
	all, err := read[[]attachment](ctx, c.network, "ports?network_id="+networkID, "ports")
	owners := []string{
		"network:router_interface", "network:router_interface_distributed", "network:ha_router_replicated_interface",
	}
	return ensure.Keep(all, func(p attachment) bool { return slices.Contains(owners, p.DeviceOwner) }), err
}

func (c *Cloud) ports(ctx context.Context, filter url.Values) ([]port, error) {
	return read[[]port](ctx, c.network, "ports?"+filter.Encode(), "ports")
}

// Float gives a routed guest a floating IP.
func (c *Cloud) Float(ctx context.Context, guest Guest) (netip.Addr, error) {
	i := slices.IndexFunc(guest.Addresses, netip.Addr.Is4)
	if i < 0 {
		return netip.Addr{}, errors.New("the server has no IPv4 address")
	}
	id, err := convergeWhole(ctx, c, listed(c.neutron("floatingips", "floatingip"), TrialName,
		c.trialFilter("description"),
		floatingIP{Description: TrialName, NetworkID: guest.externalID, PortID: guest.portID, Fixed: guest.Addresses[i]}))
	if err != nil {
		return netip.Addr{}, err
	}
	made, err := retry[floatingIP](ctx, c, "floating IP", c.network, "floatingips/"+id, "floatingip")
	return made.Address, err
}
