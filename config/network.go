package config

// NetworkBackend is Neutron's mechanism.
type NetworkBackend string

// The network backends.
const (
	OpenVSwitch NetworkBackend = "openvswitch"
	OVN         NetworkBackend = "ovn"
)

// Network says how the cloud meets the outside.
type Network struct {
	Backend NetworkBackend `yaml:"backend"`
	// VIP is the public address that keepalived holds; empty turns keepalived off.
	VIP          string `yaml:"vip"`
	VIPInterface string `yaml:"vipInterface"`
	VRID         int    `yaml:"vrid"`
	// ExternalInterface is attached to br-ex. Without one, aio gives br-ex the address Gateway and NAT.
	ExternalInterface string `yaml:"externalInterface"`
	// AttachPrimaryInterface consents to attaching the interface that carries SSH or the default route.
	AttachPrimaryInterface bool `yaml:"attachPrimaryInterface"`
	// Gateway is br-ex's own address with its prefix length, set only when it does NAT.
	Gateway string `yaml:"gateway"`
}
