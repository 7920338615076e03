package config

import (
	"cmp"
	"net/netip"
)

// NetworkBackend is Neutron's mechanism.
type NetworkBackend string

// The network backends.
const (
	OpenVSwitch NetworkBackend = "openvswitch"
	OVN         NetworkBackend = "ovn"
)

// defaultGateway lies next to Octavia's 172.24.0.0/22.
const defaultGateway = "172.24.4.1/24"

// Network says how the cloud meets the outside.
type Network struct {
	// Backend is Neutron's mechanism, openvswitch by default.
	Backend NetworkBackend `yaml:"backend" enum:"openvswitch,ovn"`
	// VIP is the public address that keepalived holds. Without one, keepalived is off.
	VIP string `yaml:"vip"`
	// VIPInterface carries the VIP, and needs an address of its own on each controller.
	// By default it is the one in the VIP's subnet.
	VIPInterface string `yaml:"vipInterface"`
	// VRID is the VIP's virtual router ID, 51 by default.
	VRID int `yaml:"vrid"`
	// ExternalInterface is attached to br-ex. Without one, aio gives br-ex a gateway address and NAT.
	ExternalInterface string `yaml:"externalInterface"`
	// AttachPrimaryInterface consents to attaching the interface that carries SSH or the default route.
	AttachPrimaryInterface bool `yaml:"attachPrimaryInterface"`
	// Gateway is br-ex's own address with its prefix length, set only when it does NAT.
	Gateway string `yaml:"gateway"`
}

func (s *Stack) defaultNetwork() {
	n := &s.Network
	n.Backend = cmp.Or(n.Backend, OpenVSwitch)
	n.VRID = cmp.Or(n.VRID, 51)
	if s.Profile == ProfileAIO && n.ExternalInterface == "" {
		n.Gateway = cmp.Or(n.Gateway, defaultGateway)
	}
}

func (s *Stack) validateNetwork(p *problems) {
	n := s.Network
	p.ipAddress("network.vip", n.VIP)
	p.between("network.vrid", n.VRID, 1, 255)
	p.interfaceName("network.vipInterface", n.VIPInterface)
	p.interfaceName("network.externalInterface", n.ExternalInterface)
	if n.AttachPrimaryInterface && n.ExternalInterface == "" {
		p.add("network.attachPrimaryInterface", "has no effect without externalInterface")
	}
	switch gateway, err := netip.ParsePrefix(n.Gateway); {
	case n.Gateway == "":
	case s.Profile != ProfileAIO || n.ExternalInterface != "":
		p.add("network.gateway", "br-ex does NAT only with profile aio and no externalInterface")
	case err != nil || !gateway.Addr().Is4() || gateway == gateway.Masked():
		p.add("network.gateway", "%q is not a host's IPv4 address with its prefix length, such as %s",
			n.Gateway, defaultGateway)
	}
}

func (p *problems) interfaceName(key, name string) {
	const kernelLimit = 15
	p.plainName(key, name)
	if len(name) > kernelLimit {
		p.add(key, "an interface's name has at most %d characters", kernelLimit)
	}
}
