package config

// Cloud lists the cloud's first resources. A list that is left out has its default, and [] is empty.
// What is taken out of a list stays in the cloud.
type Cloud struct {
	// Flavors default to m1.tiny through m1.xlarge.
	Flavors []Flavor `yaml:"flavors"`
	// Networks default to one flat external network, public.
	Networks []CloudNetwork `yaml:"networks"`
	// Images default to CirrOS with profile aio, and otherwise to none.
	Images []GuestImage `yaml:"images"`
	// Domains default to one, atmosphere.
	Domains []Domain `yaml:"domains"`

	Octavia Octavia `yaml:"octavia"`
	Manila  Manila  `yaml:"manila"`
	Magnum  Magnum  `yaml:"magnum"`
	Ironic  Ironic  `yaml:"ironic"`
}

// Flavor is a size of server.
type Flavor struct {
	Name string `yaml:"name"`
	// ID is Nova's choice by default.
	ID    string `yaml:"id"`
	VCPUs int    `yaml:"vcpus"`
	// RAM is in MiB.
	RAM int `yaml:"ram"`
	// Disk is in GiB.
	Disk int `yaml:"disk"`
	// Ephemeral is in GiB.
	Ephemeral int `yaml:"ephemeral"`
	// Swap is in MiB.
	Swap       int               `yaml:"swap"`
	Private    bool              `yaml:"private"`
	ExtraSpecs map[string]string `yaml:"extraSpecs"`
}

// CloudNetwork is a Neutron network of project admin. Neutron chooses what is left out.
type CloudNetwork struct {
	Name         string `yaml:"name"`
	External     *bool  `yaml:"external"`
	Shared       *bool  `yaml:"shared"`
	PortSecurity *bool  `yaml:"portSecurity"`
	MTU          int    `yaml:"mtu"`
	Type         string `yaml:"type" enum:"flat,vlan,vxlan,geneve,gre,local"`
	// PhysicalNetwork carries a flat or vlan network. The default, external, is br-ex.
	PhysicalNetwork string   `yaml:"physicalNetwork"`
	SegmentationID  int      `yaml:"segmentationID"`
	Subnets         []Subnet `yaml:"subnets"`
}

// NoGateway is the Gateway of a subnet that has none.
const NoGateway = "none"

// Subnet is a range of addresses on a network.
type Subnet struct {
	// Name defaults to the network's with -subnet after it.
	Name string `yaml:"name"`
	CIDR string `yaml:"cidr"`
	// Gateway is an address or none. It defaults to the first address.
	Gateway         string        `yaml:"gateway"`
	DHCP            *bool         `yaml:"dhcp"`
	Pools           []AddressPool `yaml:"pools"`
	DNS             []string      `yaml:"dns"`
	Routes          []Route       `yaml:"routes"`
	IPv6AddressMode string        `yaml:"ipv6AddressMode" enum:"slaac,dhcpv6-stateful,dhcpv6-stateless"`
	IPv6RAMode      string        `yaml:"ipv6RAMode" enum:"slaac,dhcpv6-stateful,dhcpv6-stateless"`
}

// AddressPool is a range that Neutron hands out, both ends included.
type AddressPool struct {
	Start string `yaml:"start"`
	End   string `yaml:"end"`
}

// Route is given to servers by DHCP.
type Route struct {
	Destination string `yaml:"destination"`
	NextHop     string `yaml:"nextHop"`
}

// DefaultOctaviaCIDR is the range of lb-mgmt-net unless the config gives another.
const DefaultOctaviaCIDR = "172.24.0.0/22"

// GuestImage is a Glance image. Its data is uploaded once: new data needs a new name.
type GuestImage struct {
	Name string `yaml:"name"`
	URL  string `yaml:"url"`
	// Checksum is that of the download: sha256: and 64 hexadecimal digits.
	Checksum string `yaml:"checksum"`
	// DiskFormat is what Glance stores, raw by default. A qcow2 download is converted to raw.
	DiskFormat string `yaml:"diskFormat" enum:"raw,qcow2,iso,aki,ari"`
	Visibility string `yaml:"visibility" enum:"public,community,shared,private"`
	// MinDisk is in GiB.
	MinDisk int `yaml:"minDisk"`
	// MinRAM is in MiB.
	MinRAM     int               `yaml:"minRAM"`
	Tags       []string          `yaml:"tags"`
	Properties map[string]string `yaml:"properties"`
}

// ContainerFormat is the one that Glance requires with the disk format.
func (i GuestImage) ContainerFormat() string {
	if i.DiskFormat == "aki" || i.DiskFormat == "ari" {
		return i.DiskFormat
	}
	return "bare"
}

// Domain is a Keystone domain whose users live in the Keycloak realm of the same name.
// Without Keycloak it is an ordinary domain.
type Domain struct {
	Name string `yaml:"name"`
	// Label is shown on login pages. It defaults to the name.
	Label string `yaml:"label"`
	// PasswordPolicy is in Keycloak's notation, such as "length(12) and notUsername".
	PasswordPolicy       string `yaml:"passwordPolicy"`
	BruteForceProtection *bool  `yaml:"bruteForceProtection"`
	MaxLoginFailures     int    `yaml:"maxLoginFailures"`
	// RequireTOTP makes new users set up one-time passwords.
	RequireTOTP *bool `yaml:"requireTOTP"`
}

// Octavia describes the servers that run load balancers.
type Octavia struct {
	// ManagementCIDR is the range of lb-mgmt-net.
	ManagementCIDR string     `yaml:"managementCIDR"`
	Flavor         Flavor     `yaml:"flavor"`
	Image          GuestImage `yaml:"image"`
}

// Manila describes the servers that export shares.
type Manila struct {
	Flavor Flavor     `yaml:"flavor"`
	Image  GuestImage `yaml:"image"`
}

// Magnum lists the images of Kubernetes nodes.
type Magnum struct {
	Images []GuestImage `yaml:"images"`
}

// Ironic describes the bare-metal network and the agent that machines boot on it.
type Ironic struct {
	Network CloudNetwork `yaml:"network"`
	Kernel  GuestImage   `yaml:"kernel"`
	Ramdisk GuestImage   `yaml:"ramdisk"`
}
