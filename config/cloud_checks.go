package config

import (
	"math"
	"net/netip"
	"slices"
	"strings"
)

// nameClaims finds the second use of a name that must be unique.
type nameClaims map[string]string

func (c nameClaims) claim(p *problems, key, name string) {
	if first, taken := c[name]; taken && name != "" {
		p.add(key, "%q is already taken by %s", name, first)
	}
	c[name] = key
}

func (s *Stack) validateCloud(p *problems) {
	c := s.Cloud
	flavors, images, networks, flat, domains := nameClaims{}, nameClaims{}, nameClaims{}, nameClaims{}, nameClaims{}

	// The services' own come first, so that a clash is reported in the user's list.
	c.Octavia.Flavor.validate(p, "cloud.octavia.flavor", flavors)
	c.Manila.Flavor.validate(p, "cloud.manila.flavor", flavors)
	for i, flavor := range c.Flavors {
		flavor.validate(p, item("cloud.flavors", i), flavors)
	}

	c.Octavia.Image.validate(p, "cloud.octavia.image", images)
	c.Manila.Image.validate(p, "cloud.manila.image", images)
	c.Ironic.Kernel.validate(p, "cloud.ironic.kernel", images)
	c.Ironic.Ramdisk.validate(p, "cloud.ironic.ramdisk", images)
	for i, image := range c.Magnum.Images {
		image.validate(p, item("cloud.magnum.images", i), images)
	}
	for i, image := range c.Images {
		image.validate(p, item("cloud.images", i), images)
	}

	if prefix := p.addressRange("cloud.octavia.managementCIDR", c.Octavia.ManagementCIDR); prefix.Addr().Is6() {
		p.add("cloud.octavia.managementCIDR", "must be an IPv4 range")
	}
	for i, network := range c.Networks {
		network.validate(p, item("cloud.networks", i), networks, flat)
	}
	if enabled := s.Stages["ironic"].Enabled; enabled == nil || !*enabled {
		networks, flat = nameClaims{}, nameClaims{}
	}
	c.Ironic.Network.validate(p, "cloud.ironic.network", networks, flat)

	for i, domain := range c.Domains {
		key := item("cloud.domains", i)
		p.require(key+".name", domain.Name)
		// The name is also the ID of a realm and part of that of a mapping.
		if len(domain.Name) > 36 || !onlyOf(strings.ToLower(domain.Name), "_-") {
			p.add(key+".name", "%q must be at most 36 letters, digits, hyphens and underscores", domain.Name)
		}
		domains.claim(p, key+".name", strings.ToLower(domain.Name))
		if slices.Contains([]string{"default", "service", "heat", "magnum", "master"}, strings.ToLower(domain.Name)) {
			p.add(key+".name", "%q belongs to OpenStack or Keycloak itself", domain.Name)
		}
		p.between(key+".maxLoginFailures", domain.MaxLoginFailures, 0, math.MaxInt32)
	}
}

// resourceName refuses what the APIs would refuse or trim, after which it could not be found again.
func (p *problems) resourceName(key, name string, others nameClaims) {
	p.require(key, name)
	if name != strings.TrimSpace(name) || len(name) > 255 {
		p.add(key, "must be at most 255 characters, with no space at either end")
	}
	others.claim(p, key, name)
}

func (f Flavor) validate(p *problems, key string, others nameClaims) {
	p.resourceName(key+".name", f.Name, others)
	p.plainName(key+".id", f.ID)
	p.between(key+".vcpus", f.VCPUs, 1, math.MaxInt32)
	p.between(key+".ram", f.RAM, 1, math.MaxInt32)
	p.between(key+".disk", f.Disk, 0, math.MaxInt32)
	p.between(key+".ephemeral", f.Ephemeral, 0, math.MaxInt32)
	p.between(key+".swap", f.Swap, 0, math.MaxInt32)
}

func (i GuestImage) validate(p *problems, key string, others nameClaims) {
	p.resourceName(key+".name", i.Name, others)
	p.require(key+".url", i.URL)
	p.webURL(key+".url", i.URL)
	digits, ok := strings.CutPrefix(i.Checksum, "sha256:")
	if i.Checksum != "" && (!ok || len(digits) != 64 || strings.Trim(digits, "0123456789abcdef") != "") {
		p.add(key+".checksum", "must be sha256: and 64 lower-case hexadecimal digits")
	}
	p.between(key+".minDisk", i.MinDisk, 0, math.MaxInt32)
	p.between(key+".minRAM", i.MinRAM, 0, math.MaxInt32)
	attributes := []string{
		"id", "name", "owner", "status", "size", "visibility", "protected", "tags",
		"disk_format", "container_format", "min_disk", "min_ram",
	}
	for _, name := range attributes {
		if _, set := i.Properties[name]; set {
			p.add(child(key+".properties", name), "is one of the image's own attributes, not a property")
		}
	}
}

func (n CloudNetwork) validate(p *problems, key string, others, flat nameClaims) {
	p.resourceName(key+".name", n.Name, others)
	if n.MTU != 0 {
		p.between(key+".mtu", n.MTU, 68, math.MaxUint16)
	}
	if n.PhysicalNetwork != "" && !n.physical() {
		p.add(key+".physicalNetwork", "needs type flat or vlan")
	}
	switch n.Type {
	case "vlan":
		p.between(key+".segmentationID", n.SegmentationID, 0, 4094)
	case "flat":
		flat.claim(p, key+".physicalNetwork", n.PhysicalNetwork)
		fallthrough
	case "", "local":
		if n.SegmentationID != 0 {
			p.add(key+".segmentationID", "needs type vlan, vxlan, geneve or gre")
		}
	}
	subnets := nameClaims{}
	for i, subnet := range n.Subnets {
		subnet.validate(p, item(key+".subnets", i), subnets)
	}
}

func (s Subnet) validate(p *problems, key string, others nameClaims) {
	p.resourceName(key+".name", s.Name, others)
	prefix := p.addressRange(key+".cidr", s.CIDR)
	gateway, _ := netip.ParseAddr(s.Gateway)
	if s.Gateway != NoGateway {
		p.ipAddress(key+".gateway", s.Gateway)
	}
	for i, pool := range s.Pools {
		at := item(key+".pools", i)
		start, end := p.addressIn(at+".start", pool.Start, prefix), p.addressIn(at+".end", pool.End, prefix)
		switch {
		case !start.IsValid() || !end.IsValid():
		case end.Less(start):
			p.add(at, "ends before it starts")
		case !gateway.Less(start) && !end.Less(gateway):
			p.add(at, "holds the gateway, %s", gateway)
		}
	}
	for i, server := range s.DNS {
		p.ipAddress(item(key+".dns", i), server)
	}
	for i, route := range s.Routes {
		at := item(key+".routes", i)
		p.addressRange(at+".destination", route.Destination)
		p.require(at+".nextHop", route.NextHop)
		p.ipAddress(at+".nextHop", route.NextHop)
	}
	if prefix.Addr().Is4() && s.IPv6AddressMode+s.IPv6RAMode != "" {
		p.add(key+".cidr", "the IPv6 modes need an IPv6 range")
	}
}

func (p *problems) addressRange(key, text string) netip.Prefix {
	p.require(key, text)
	p.cidr(key, text)
	prefix, err := netip.ParsePrefix(text)
	if err == nil && prefix != prefix.Masked() {
		p.add(key, "%q is not the start of its range; did you mean %s?", text, prefix.Masked())
	}
	return prefix
}

func (p *problems) addressIn(key, text string, prefix netip.Prefix) netip.Addr {
	p.require(key, text)
	p.ipAddress(key, text)
	address, err := netip.ParseAddr(text)
	if err == nil && prefix.IsValid() && !prefix.Contains(address) {
		p.add(key, "%s lies outside %s", address, prefix)
	}
	return address
}
