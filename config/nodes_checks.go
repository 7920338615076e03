package config

import (
	"cmp"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strings"
)

// What a new cluster gets unless the config says otherwise.
const (
	DefaultKubernetesVersion = "1.34.9"
	DefaultPodCIDR           = "10.244.0.0/16"
	DefaultServiceCIDR       = "10.96.0.0/12"
)

func (s *Stack) defaultNodes() {
	if len(s.Nodes) == 0 {
		return
	}
	for i := range s.Nodes {
		node := &s.Nodes[i]
		if len(node.Roles) == 0 {
			node.Roles = []string{RoleController, RoleCompute}
		}
		if !node.Local {
			node.SSH.Host = cmp.Or(node.SSH.Host, node.Address)
			node.SSH.Port = cmp.Or(node.SSH.Port, 22)
			node.SSH.User = cmp.Or(node.SSH.User, "root")
		}
	}
	s.Host.ParallelPulls = cmp.Or(s.Host.ParallelPulls, 2)

	k := &s.Kubernetes
	k.Version = strings.TrimPrefix(k.Version, "v")
	if k.Version == "" || strings.HasPrefix(DefaultKubernetesVersion, k.Version+".") {
		k.Version = DefaultKubernetesVersion
	}
	k.PodCIDR, k.ServiceCIDR = cmp.Or(k.PodCIDR, DefaultPodCIDR), cmp.Or(k.ServiceCIDR, DefaultServiceCIDR)
	// The whole stack on one node is well over the kubelet's own limit of 110.
	k.MaxPods = cmp.Or(k.MaxPods, 250)
	prefix := strings.TrimPrefix(strings.TrimSuffix(s.Images.Prefix, "/")+"/", "/")
	k.ImageRepository = cmp.Or(k.ImageRepository, prefix+"registry.k8s.io")
	k.VIPImage = cmp.Or(k.VIPImage, prefix+"ghcr.io/kube-vip/kube-vip:v0.6.4")
}

func (s *Stack) validateNodes(p *problems) {
	p.ipv4Range("kubernetes.podCIDR", s.Kubernetes.PodCIDR)
	p.ipv4Range("kubernetes.serviceCIDR", s.Kubernetes.ServiceCIDR)
	if len(s.Nodes) == 0 {
		return
	}
	controllers := 0
	for i, node := range s.Nodes {
		node.validate(p, item("nodes", i), s.Nodes[:i])
		if node.Has(RoleController) {
			controllers++
		}
		if node.Address == s.Kubernetes.VIP && node.Address != "" {
			p.add("kubernetes.vip", "must be a free address, not that of node %s", node.Name)
		}
	}
	switch {
	case controllers == 0:
		p.add("nodes", "one node at least needs the role controller")
	case s.Profile == ProfileHA && controllers < 3:
		p.add("nodes", "profile ha needs three controllers, found %d", controllers)
	case controllers > 1 && s.Kubernetes.VIP == "":
		p.add("kubernetes.vip", "is required with more than one controller: a free address on their network")
	}
	if s.Kubernetes.VIP != "" && s.Kubernetes.VIP == s.Network.VIP {
		p.add("kubernetes.vip", "must differ from network.vip")
	}
	s.Host.validate(p)
	s.Kubernetes.validate(p)
}

func (n Node) validate(p *problems, key string, earlier []Node) {
	p.require(key+".name", n.Name)
	p.dnsLabel(key+".name", n.Name)
	p.require(key+".address", n.Address)
	p.nodeAddress(key+".address", n.Address)
	for _, other := range earlier {
		switch {
		case other.Name == n.Name:
			p.add(key+".name", "%s is listed twice", n.Name)
		case other.Address == n.Address:
			p.add(key+".address", "is also the address of %s", other.Name)
		case other.Local && n.Local:
			p.add(key+".local", "only one node can be this machine, and %s is", other.Name)
		}
	}
	if !n.Local {
		p.between(key+".ssh.port", n.SSH.Port, 1, 65535)
		if n.SSH.Host != n.Address {
			p.hostOrAddress(key+".ssh.host", n.SSH.Host)
		}
	}
}

func (h Host) validate(p *problems) {
	for from, to := range sorted(h.Mirrors) {
		p.webURL(child("host.mirrors", from), from)
		p.require(child("host.mirrors", from), to)
		p.webURL(child("host.mirrors", from), to)
	}
	for name, file := range sorted(h.Files) {
		key := child("host.files", name)
		if !slices.Contains(NodePrograms(), name) {
			p.add(key, "unknown program%s", suggestOrList(name, NodePrograms()))
		}
		p.require(key+".path", file.Path)
		if file.SHA256 != "" && (len(file.SHA256) != 64 || strings.Trim(file.SHA256, "0123456789abcdef") != "") {
			p.add(key+".sha256", "must be 64 lower-case hexadecimal digits, as sha256sum prints them")
		}
	}
	for name, registry := range sorted(h.Registries) {
		key, host := child("host.registries", name), name
		if bare, port, err := net.SplitHostPort(name); err == nil && strings.Trim(port, "0123456789") == "" {
			host = bare
		}
		if !isDNSName(host) {
			p.add(key, "%q must be a registry's host, such as ghcr.io or registry.example.test:5000", name)
		}
		for i, mirror := range registry.Mirrors {
			p.webURL(item(key+".mirrors", i), mirror)
			if strings.Contains(mirror, "@") {
				p.add(item(key+".mirrors", i), "give the mirror's password under its own host in host.registries")
			}
		}
		if (registry.Username == "") != (registry.Password == "") {
			p.add(key, "give username and password together")
		}
	}
	p.webURL("host.proxy.http", string(h.Proxy.HTTP))
	p.webURL("host.proxy.https", string(h.Proxy.HTTPS))
	p.between("host.parallelPulls", h.ParallelPulls, 1, 16)
}

func (k Kubernetes) validate(p *problems) {
	if !regexp.MustCompile(`^1\.3[345]\.(0|[1-9][0-9]?)$`).MatchString(k.Version) {
		p.add("kubernetes.version", "%q is not a release that stackctl installs: "+
			"give one of 1.33, 1.34 or 1.35 in full, such as %s", k.Version, DefaultKubernetesVersion)
	}
	p.nodeAddress("kubernetes.vip", k.VIP)
	p.interfaceName("kubernetes.vipInterface", k.VIPInterface)
	p.between("kubernetes.maxPods", k.MaxPods, 10, 250) // A node has a /24.
	for key, image := range sorted(map[string]string{"imageRepository": k.ImageRepository, "vipImage": k.VIPImage}) {
		if !onlyOf(strings.ToLower(image), "./:@_-") {
			p.add("kubernetes."+key, "%q is not an image's name", image)
		}
	}
	targets := []string{
		"etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler",
		"kubeletconfiguration", "corednsdeployment",
	}
	for target := range sorted(k.Patches) {
		if !slices.Contains(targets, target) {
			p.add(child("kubernetes.patches", target), "unknown target%s", suggestOrList(target, targets))
		}
	}
	pods, _ := netip.ParsePrefix(k.PodCIDR)
	services, _ := netip.ParsePrefix(k.ServiceCIDR)
	if pods.Overlaps(services) {
		p.add("kubernetes.podCIDR", "%s overlaps the Service range %s", pods, services)
	}
	if services.IsValid() && services.Bits() < 12 {
		p.add("kubernetes.serviceCIDR", "must be a /12 or smaller")
	}
}

func (p *problems) nodeAddress(key, text string) {
	if address, err := netip.ParseAddr(text); text != "" && (err != nil || !address.Is4() || !address.IsGlobalUnicast()) {
		p.add(key, "%q is not an IPv4 address that other machines can reach", text)
	}
}

func (p *problems) ipv4Range(key, text string) {
	prefix, err := netip.ParsePrefix(text)
	isNetwork := err == nil && prefix.Addr().Is4() && prefix == prefix.Masked()
	if text != "" && (!isNetwork || prefix.Bits() < 8 || prefix.Bits() > 24) {
		p.add(key, "%q is not an IPv4 network between /8 and /24, such as %s", text, DefaultPodCIDR)
	}
}
