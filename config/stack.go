// Package config reads stackctl.yaml: strict decoding, defaults and validation.
// A loaded Stack is read-only.
package config

import "time"

// Profile chooses which built-in stages exist and how many replicas they run.
type Profile string

// The profiles.
const (
	ProfileAIO  Profile = "aio"
	ProfileHA   Profile = "ha"
	ProfileNone Profile = "none"
)

// Values are Helm values. Integers are int64, and a nil value deletes a key.
type Values = map[string]any

// Stack is the whole configuration.
type Stack struct {
	APIVersion string            `yaml:"apiVersion"`
	Kind       string            `yaml:"kind"`
	Profile    Profile           `yaml:"profile"`
	Domain     string            `yaml:"domain"`
	Region     string            `yaml:"region"`
	Hostnames  map[string]string `yaml:"hostnames"`
	Cluster    Cluster           `yaml:"cluster"`
	Mirrors    map[string]string `yaml:"mirrors"`
	Nodes      []Node            `yaml:"nodes"`
	Host       Host              `yaml:"host"`
	Kubernetes Kubernetes        `yaml:"kubernetes"`
	Network    Network           `yaml:"network"`
	Storage    Storage           `yaml:"storage"`
	TLS        TLS               `yaml:"tls"`
	Images     Images            `yaml:"images"`
	Database   Database          `yaml:"database"`
	RabbitMQ   RabbitMQ          `yaml:"rabbitmq"`
	Cloud      Cloud             `yaml:"cloud"`
	Stages     map[string]Stage  `yaml:"stages"`
}

// Cluster pins the target.
type Cluster struct {
	// UID is that of the kube-system namespace.
	UID string `yaml:"uid"`
}

// Stage adjusts a built-in stage or declares one of the user's own.
type Stage struct {
	Enabled   *bool    `yaml:"enabled"`
	Version   string   `yaml:"version"`
	Needs     []string `yaml:"needs"`
	Uses      []string `yaml:"uses"`
	Namespace string   `yaml:"namespace"`
	Chart     *Chart   `yaml:"chart"`
	// Manifests is a kustomization or a folder of YAML; absolute once loaded.
	Manifests string `yaml:"manifests"`
	// Values holds ValuesFiles too once loaded. Its nulls are kept.
	Values      Values        `yaml:"values"`
	ValuesFiles []string      `yaml:"valuesFiles"`
	Patches     []Patch       `yaml:"patches"`
	Wait        []Wait        `yaml:"wait"`
	Timeout     time.Duration `yaml:"timeout"`
}

// Chart locates a chart: Path (absolute once loaded), OCI, or Repo and Name.
type Chart struct {
	Path    string `yaml:"-"`
	OCI     string `yaml:"-"`
	Repo    string `yaml:"repo"`
	Name    string `yaml:"name"`
	Version string `yaml:"version"`
}

// Patch is a kustomize patch. Once loaded, Patch holds the text even if Path gave it.
type Patch struct {
	Patch  string       `yaml:"patch"`
	Path   string       `yaml:"path"`
	Target *PatchTarget `yaml:"target"`
}

// PatchTarget selects the objects to patch.
type PatchTarget struct {
	Group              string `yaml:"group"`
	Version            string `yaml:"version"`
	Kind               string `yaml:"kind"`
	Name               string `yaml:"name"`
	Namespace          string `yaml:"namespace"`
	LabelSelector      string `yaml:"labelSelector"`
	AnnotationSelector string `yaml:"annotationSelector"`
}

// Wait is an extra gate: a condition on "plural.group/name", or a Service.
type Wait struct {
	Resource  string `yaml:"resource"`
	Condition string `yaml:"condition"`
	Service   string `yaml:"service"`
	Namespace string `yaml:"namespace"`
}
