package config

// Node is a machine that stackctl prepares.
type Node struct {
	Name    string   `yaml:"name"`
	Address string   `yaml:"address"`
	Roles   []string `yaml:"roles"`
}

// Host says how nodes are prepared.
type Host struct{}

// Kubernetes describes the cluster that stackctl creates.
type Kubernetes struct {
	Version     string `yaml:"version"`
	PodCIDR     string `yaml:"podCIDR"`
	ServiceCIDR string `yaml:"serviceCIDR"`
}

func (s *Stack) defaultNodes() {}

// validateNodes reports with p.add("nodes[0].address", format, args...) and the checks in checks.go.
func (s *Stack) validateNodes(p *problems) {}
