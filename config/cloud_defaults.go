package config

import (
	"cmp"
	"net/netip"
	"slices"
)

// externalPhysicalNetwork is Neutron's name for br-ex.
const externalPhysicalNetwork = "external"

func (s *Stack) defaultCloud() {
	c := &s.Cloud
	if c.Flavors == nil {
		c.Flavors = []Flavor{
			{Name: "m1.tiny", VCPUs: 1, RAM: 512, Disk: 1},
			{Name: "m1.small", VCPUs: 1, RAM: 2048, Disk: 20},
			{Name: "m1.medium", VCPUs: 2, RAM: 4096, Disk: 40},
			{Name: "m1.large", VCPUs: 4, RAM: 8192, Disk: 80},
			{Name: "m1.xlarge", VCPUs: 8, RAM: 16384, Disk: 160},
		}
	}
	if c.Networks == nil {
		c.Networks = []CloudNetwork{{
			Name: "public", External: new(true), Shared: new(true), PortSecurity: new(true), MTU: 1500,
			Type: "flat", Subnets: []Subnet{s.Network.publicSubnet()},
		}}
	}
	if c.Images == nil && s.Profile == ProfileAIO {
		c.Images = []GuestImage{{
			Name: "cirros", URL: "https://download.cirros-cloud.net/0.6.2/cirros-0.6.2-x86_64-disk.img",
			Checksum:   "sha256:07e44a73e54c94d988028515403c1ed762055e01b83a767edf3c2b387f78ce00",
			Visibility: "public", MinDisk: 1,
		}}
	}
	if c.Domains == nil {
		c.Domains = []Domain{{Name: "atmosphere", Label: "Atmosphere"}}
	}
	for i := range c.Networks {
		c.Networks[i].setDefaults()
	}
	for i := range c.Images {
		c.Images[i].setDefaults("", "", "raw")
	}
	for i := range c.Domains {
		c.Domains[i].Label = cmp.Or(c.Domains[i].Label, c.Domains[i].Name)
	}
	c.Octavia.setDefaults()
	c.Manila.setDefaults()
	c.Magnum.setDefaults()
	c.Ironic.setDefaults(c.Networks)
}

// publicSubnet lies behind br-ex's own address if it has one. Otherwise it is Atmosphere's example.
func (n Network) publicSubnet() Subnet {
	gateway, err := netip.ParsePrefix(n.Gateway)
	if err != nil || !gateway.Addr().Is4() {
		return Subnet{
			CIDR: "10.96.250.0/24", Gateway: "10.96.250.10", DHCP: new(true),
			Pools: []AddressPool{{"10.96.250.200", "10.96.250.220"}},
		}
	}
	subnet := Subnet{CIDR: gateway.Masked().String(), Gateway: gateway.Addr().String(), DHCP: new(true)}
	if vip, err := netip.ParseAddr(n.VIP); err == nil && gateway.Contains(vip) {
		subnet.Pools = poolsWithout(gateway, gateway.Addr(), vip)
	}
	return subnet
}

// poolsWithout covers the hosts of an IPv4 range but for the taken ones.
func poolsWithout(prefix netip.Prefix, taken ...netip.Addr) []AddressPool {
	broadcast := prefix.Addr().As4()
	for bit := prefix.Bits(); bit < 32; bit++ {
		broadcast[bit/8] |= 0x80 >> (bit % 8)
	}
	edges := append(taken, prefix.Masked().Addr(), netip.AddrFrom4(broadcast))
	slices.SortFunc(edges, netip.Addr.Compare)
	var pools []AddressPool
	for i, edge := range edges[1:] {
		if start, end := edges[i].Next(), edge.Prev(); start.Compare(end) <= 0 {
			pools = append(pools, AddressPool{start.String(), end.String()})
		}
	}
	return pools
}

func (n *CloudNetwork) setDefaults() {
	if n.physical() {
		n.PhysicalNetwork = cmp.Or(n.PhysicalNetwork, externalPhysicalNetwork)
	}
	for i := range n.Subnets {
		n.Subnets[i].Name = cmp.Or(n.Subnets[i].Name, n.Name+"-subnet")
	}
}

func (n CloudNetwork) physical() bool { return n.Type == "flat" || n.Type == "vlan" }

func (i *GuestImage) setDefaults(name, url, format string) {
	i.Name, i.URL, i.DiskFormat = cmp.Or(i.Name, name), cmp.Or(i.URL, url), cmp.Or(i.DiskFormat, format)
}

func (f *Flavor) setServiceDefaults(name string, disk int) {
	f.Name, f.VCPUs, f.RAM, f.Disk = cmp.Or(f.Name, name), cmp.Or(f.VCPUs, 2), cmp.Or(f.RAM, 2048), cmp.Or(f.Disk, disk)
	f.Private = true
}

func (o *Octavia) setDefaults() {
	o.ManagementCIDR = cmp.Or(o.ManagementCIDR, DefaultOctaviaCIDR)
	o.Flavor.setServiceDefaults("m1.amphora", 0)
	o.Image.setDefaults("amphora-x64-haproxy",
		"https://tarballs.opendev.org/openstack/octavia/test-images/test-only-amphora-x64-haproxy-ubuntu-focal.qcow2", "raw")
	// Octavia finds its image by this tag.
	if !slices.Contains(o.Image.Tags, "amphora") {
		o.Image.Tags = append(o.Image.Tags, "amphora")
	}
}

func (m *Manila) setDefaults() {
	m.Flavor.setServiceDefaults("m1.manila", 20)
	m.Image.setDefaults("manila-service-image",
		"https://github.com/vexxhost/manila-service-images/releases/download/2026.05-3/manila-service-image.qcow2", "qcow2")
}

func (m *Magnum) setDefaults() {
	const release = "https://github.com/vexxhost/capo-image-elements/releases/download/2025.12-3/"
	if m.Images == nil {
		for _, version := range []string{"v1.32.10", "v1.33.7", "v1.34.3"} {
			m.Images = append(m.Images, GuestImage{
				Name:       "ubuntu-2204-kube-" + version,
				URL:        release + "ubuntu-22.04-" + version + ".qcow2",
				Properties: map[string]string{"os_distro": "ubuntu"},
			})
		}
	}
	for i := range m.Images {
		m.Images[i].setDefaults("", "", "raw")
	}
}

func (i *Ironic) setDefaults(others []CloudNetwork) {
	const agent = "https://tarballs.opendev.org/openstack/ironic-python-agent/dib/files/ipa-centos9-stable-zed"
	i.Kernel.setDefaults("ipa-centos9-zed.kernel", agent+".kernel", "aki")
	i.Ramdisk.setDefaults("ipa-centos9-zed.initramfs", agent+".initramfs", "ari")

	n := &i.Network
	n.Name = cmp.Or(n.Name, "baremetal")
	// A physical network carries one flat network at most.
	carrier := cmp.Or(n.PhysicalNetwork, externalPhysicalNetwork)
	taken := slices.ContainsFunc(others, func(o CloudNetwork) bool {
		return o.Type == "flat" && o.PhysicalNetwork == carrier
	})
	if !taken {
		n.Type = cmp.Or(n.Type, "flat")
	}
	if n.Subnets == nil {
		n.Subnets = []Subnet{{Name: "baremetal", CIDR: "172.24.6.0/24"}}
	}
	n.setDefaults()
}
