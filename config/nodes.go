package config

import "slices"

// The roles of a node.
const (
	RoleController = "controller"
	RoleCompute    = "compute"
)

// Node is a machine that stackctl prepares.
type Node struct {
	// Name is the machine's short hostname.
	Name string `yaml:"name"`
	// Address is the IPv4 address on which the other nodes reach it.
	Address string `yaml:"address"`
	// Roles default to both.
	Roles []string `yaml:"roles" enum:"controller,compute"`
	// Local says that this is the machine that stackctl runs on. Any other is reached over SSH.
	Local bool `yaml:"local" choice:"reach"`
	SSH   SSH  `yaml:"ssh" choice:"reach"`
}

// Has says whether the node has the role.
func (n Node) Has(role string) bool { return slices.Contains(n.Roles, role) }

// SSH says how to log in to a node. A user other than root needs sudo without a password.
type SSH struct {
	// Host defaults to the node's address.
	Host string `yaml:"host"`
	Port int    `yaml:"port"`
	User string `yaml:"user"`
	// KeyFile is a private key. Without one, the agent and the usual files in ~/.ssh are tried.
	KeyFile string `yaml:"keyFile" path:"true"`
	// HostKey is the node's public key, as in ssh_host_ed25519_key.pub.
	HostKey string `yaml:"hostKey" choice:"trust"`
	// KnownHosts defaults to ~/.ssh/known_hosts.
	KnownHosts string `yaml:"knownHosts" path:"true" choice:"trust"`
}

// The hypervisors.
const (
	HypervisorKVM  = "kvm"
	HypervisorQEMU = "qemu"
)

// Host says how nodes are prepared.
type Host struct {
	// Hypervisor defaults to kvm, and with profile aio to qemu on a node that has no KVM.
	Hypervisor string `yaml:"hypervisor" enum:"kvm,qemu"`
	// Mirrors replace the start of a program's download URL.
	Mirrors map[string]string `yaml:"mirrors"`
	// Files replace the download of a program, by its name in NodePrograms.
	Files map[string]ProgramFile `yaml:"files"`
	// Registries are keyed by host, such as ghcr.io or registry.example.test:5000.
	Registries map[string]Registry `yaml:"registries"`
	Proxy      Proxy               `yaml:"proxy"`
	// ParallelPulls bounds the images that a node pulls ahead of need at one time.
	ParallelPulls int `yaml:"parallelPulls"`
	// Ignore turns the findings of these preflight checks into notices.
	Ignore []string `yaml:"ignore" enum:"distribution,capacity,clock,firewall,selinux,ranges,cpu,modules"`
}

// NodePrograms names what the host stage installs beside the distribution's packages.
func NodePrograms() []string {
	return []string{"containerd", "runc", "crictl", "cni-plugins", "kubelet", "kubeadm", "kubectl"}
}

// ProgramFile is a program, packed as its publisher packs it, on the machine that runs stackctl.
type ProgramFile struct {
	Path string `yaml:"path" path:"true"`
	// SHA256 defaults to that of the pinned release.
	SHA256 string `yaml:"sha256"`
}

// Registry says how containerd reaches one registry.
type Registry struct {
	// Mirrors are URLs that are tried in order before the registry itself.
	Mirrors  []string `yaml:"mirrors"`
	Username string   `yaml:"username"`
	Password Secret   `yaml:"password"`
	// CAFile holds the authority that signed this registry's certificate.
	CAFile string `yaml:"caFile" path:"true"`
}

// Proxy is what containerd and the package manager go through. The URLs may hold passwords.
type Proxy struct {
	HTTP  Secret `yaml:"http"`
	HTTPS Secret `yaml:"https"`
	// NoProxy is added to the nodes' own addresses and the cluster's ranges.
	NoProxy []string `yaml:"noProxy"`
}

// Kubernetes describes the cluster that stackctl creates. Without nodes nothing here has a default.
type Kubernetes struct {
	// Version looks like 1.34.3 once loaded.
	Version     string `yaml:"version"`
	PodCIDR     string `yaml:"podCIDR"`
	ServiceCIDR string `yaml:"serviceCIDR"`
	// VIP is the API server's address, which kube-vip moves between the controllers.
	VIP string `yaml:"vip"`
	// VIPInterface defaults to the interface that has the node's address.
	VIPInterface string `yaml:"vipInterface"`
	VIPImage     string `yaml:"vipImage"`
	// ImageRepository defaults to registry.k8s.io, under images.prefix.
	ImageRepository string    `yaml:"imageRepository"`
	MaxPods         int       `yaml:"maxPods"`
	ExtraArgs       ExtraArgs `yaml:"extraArgs"`
	// Patches are kubeadm's strategic merge patches, by target. They too take effect when a node is first set up.
	Patches map[string]Values `yaml:"patches"`
}

// ExtraArgs are flags without their dashes. They take effect when a node is first set up.
type ExtraArgs struct {
	APIServer         map[string]string `yaml:"apiServer"`
	ControllerManager map[string]string `yaml:"controllerManager"`
	Scheduler         map[string]string `yaml:"scheduler"`
	Kubelet           map[string]string `yaml:"kubelet"`
}
