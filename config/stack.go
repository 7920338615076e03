// Package config reads stackctl.yaml: strict decoding, defaults and validation.
// A loaded Stack is read-only.
package config

import (
	"cmp"
	"net/netip"
	"strings"
)

// Profile chooses which built-in stages exist and how many replicas they run.
type Profile string

// The profiles.
const (
	ProfileAIO  Profile = "aio"
	ProfileHA   Profile = "ha"
	ProfileNone Profile = "none"
)

// The header of a config in the current format.
const (
	APIVersion = "stackctl/v1"
	Kind       = "Stack"
)

// Stack is the whole configuration.
type Stack struct {
	// APIVersion is the version of this format.
	APIVersion string `yaml:"apiVersion" enum:"stackctl/v1"`
	// Kind is always Stack.
	Kind string `yaml:"kind" enum:"Stack"`
	// Profile is aio (one replica of each, the default), ha (three controllers) or none (only your own stages).
	Profile Profile `yaml:"profile" enum:"aio,ha,none"`
	// Domain holds the public names, such as dashboard.DOMAIN.
	Domain string `yaml:"domain"`
	// Region is the OpenStack region, RegionOne by default.
	Region string `yaml:"region"`
	// Hostnames replaces single public names. The key is the first label of the default name.
	Hostnames map[string]string `yaml:"hostnames"`
	// Cluster pins the target.
	Cluster Cluster `yaml:"cluster"`
	// Mirrors maps a pinned repository's URL to another git URL or a local git directory.
	Mirrors map[string]string `yaml:"mirrors" path:"true"`
	// Nodes are the machines to prepare. Without them, stackctl uses an existing cluster.
	Nodes []Node `yaml:"nodes"`
	// Host says how nodes are prepared.
	Host Host `yaml:"host"`
	// Kubernetes describes the cluster.
	Kubernetes Kubernetes `yaml:"kubernetes"`
	// Network says how the cloud meets the outside.
	Network Network `yaml:"network"`
	// Storage says where images, volumes and claims live.
	Storage Storage `yaml:"storage"`
	// TLS says who signs the public certificates. The default is a self-signed CA.
	TLS TLS `yaml:"tls"`
	// Images adjusts the pinned container images.
	Images Images `yaml:"images"`
	// Database replaces Percona with an existing server.
	Database Database `yaml:"database"`
	// RabbitMQ replaces the per-service clusters with an existing broker.
	RabbitMQ RabbitMQ `yaml:"rabbitmq"`
	// Cloud lists the cloud's first resources.
	Cloud Cloud `yaml:"cloud"`
	// Stages adjusts built-in stages and declares your own, by name.
	Stages map[string]Stage `yaml:"stages"`

	positions map[string]position
}

// Cluster pins the target.
type Cluster struct {
	// UID is that of the kube-system namespace. Any other cluster is refused.
	UID string `yaml:"uid"`
}

func (s *Stack) setDefaults() {
	s.Profile = cmp.Or(s.Profile, ProfileAIO)
	s.Region = cmp.Or(s.Region, "RegionOne")
	s.Domain = strings.ToLower(s.Domain)
	s.defaultNetwork()
	s.defaultStorage()
	s.defaultServices()
	s.defaultStages()
	s.defaultNodes()
	s.defaultCloud()
}

func (s *Stack) validate(p *problems, builtIn []string) {
	if s.APIVersion == "" {
		p.add("apiVersion", "is required: write apiVersion: %s", APIVersion)
	}
	if s.Kind == "" {
		p.add("kind", "is required: write kind: %s", Kind)
	}
	if _, err := netip.ParseAddr(s.Domain); err == nil {
		p.add("domain", "must be a DNS name, not an address; without DNS, try %s.nip.io", s.Domain)
	}
	if s.Profile != ProfileNone {
		p.require("domain", s.Domain)
	}
	p.dnsName("domain", s.Domain)
	// The region ends up in user names, and so in URLs, INI files and shell scripts.
	p.plainName("region", s.Region)
	for name, host := range sorted(s.Hostnames) {
		p.require(child("hostnames", name), host)
		p.dnsName(child("hostnames", name), host)
	}
	for repository, location := range sorted(s.Mirrors) {
		p.require(child("mirrors", repository), location)
	}
	s.validateNetwork(p)
	s.validateStorage(p)
	s.validateServices(p)
	s.validateStages(p, builtIn)
	s.validateNodes(p)
	s.validateCloud(p)
}
