package config

import (
	"cmp"
	"reflect"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// Stage adjusts a built-in stage or declares one of the user's own.
type Stage struct {
	// Enabled turns the stage on or off.
	Enabled *bool `yaml:"enabled"`
	// Version picks one of a built-in stage's pinned versions, or the version of a remote chart.
	Version string `yaml:"version"`
	// Needs are stages that must be ready before this one is applied.
	Needs []string `yaml:"needs"`
	// Uses are stages that this one's pods wait for by themselves.
	Uses []string `yaml:"uses"`
	// Namespace holds your own stage. The default is "default".
	Namespace string `yaml:"namespace"`
	// Chart is a path, oci://HOST/NAME or {repo, name, version}.
	Chart *Chart `yaml:"chart" choice:"content"`
	// Manifests is a kustomization or a folder of YAML.
	Manifests string `yaml:"manifests" path:"true" choice:"content"`
	// Values are laid over the chart's: maps merge, lists replace and null deletes.
	Values Values `yaml:"values"`
	// ValuesFiles are merged in order, below values.
	ValuesFiles []string `yaml:"valuesFiles" path:"true"`
	// Patches are kustomize patches for what the stage renders.
	Patches []Patch `yaml:"patches"`
	// Wait adds gates to those derived from the stage's objects.
	Wait []Wait `yaml:"wait"`
	// Timeout bounds the stage's own work, for example 15m.
	Timeout time.Duration `yaml:"timeout"`
}

// decode folds the values files into Values now, so that a later config file wins with either key.
func (s *Stage) decode(d *document, node *yaml.Node, key string) {
	earlier, earlierFiles := s.Values, s.ValuesFiles
	s.Values, s.ValuesFiles = nil, nil
	d.decodeStruct(node, key, reflect.ValueOf(s).Elem())
	for name, value := range entries(node) {
		if name.Value == "values" && isNull(value) {
			earlier, earlierFiles = nil, nil
		}
	}
	for i, path := range s.ValuesFiles {
		data, err := readFile(path)
		if err != nil {
			d.add(item(key+".valuesFiles", i), "%v", err)
		}
		earlier = Merge(earlier, parseValues(d.problems, path, data))
	}
	if earlier != nil {
		s.Values = Merge(earlier, s.Values)
	}
	s.ValuesFiles = append(earlierFiles, s.ValuesFiles...)
}

// Chart locates a chart: Path (absolute once loaded), OCI, or Repo and Name.
type Chart struct {
	Path string `yaml:"-"`
	OCI  string `yaml:"-"`
	// Repo is the URL of a Helm repository.
	Repo string `yaml:"repo"`
	// Name is the chart's name in the repository.
	Name string `yaml:"name"`
	// Version is the chart's version.
	Version string `yaml:"version"`
}

func (c *Chart) decode(d *document, node *yaml.Node, key string) {
	switch {
	case node.Kind != yaml.ScalarNode:
		d.decodeStruct(node, key, reflect.ValueOf(c).Elem())
		if c.Repo != "" {
			c.Path, c.OCI = "", ""
		}
	case strings.HasPrefix(node.Value, "oci://"):
		*c = Chart{OCI: node.Value}
	case strings.Contains(node.Value, "://"):
		d.fail(node, key, "expected a path, oci://HOST/NAME or {repo, name, version}")
	default:
		*c = Chart{Path: d.path(node, key)}
	}
}

// Patch is a kustomize patch. Once loaded, Patch holds the text even if Path gave it.
type Patch struct {
	// Patch is a strategic merge patch or a JSON patch, as text.
	Patch string `yaml:"patch" choice:"text"`
	// Path is a file that holds the patch.
	Path string `yaml:"path" path:"true" choice:"text"`
	// Target selects the objects to patch. A strategic merge patch may name its object instead.
	Target *PatchTarget `yaml:"target"`
}

func (p *Patch) decode(d *document, node *yaml.Node, key string) {
	d.decodeStruct(node, key, reflect.ValueOf(p).Elem())
	if p.Path != "" {
		data, err := readFile(p.Path)
		if err != nil {
			d.add(key+".path", "%v", err)
		}
		p.Patch = fileText(data)
	}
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
	// Resource is PLURAL.GROUP/NAME, such as certificates.cert-manager.io/main.
	Resource string `yaml:"resource" choice:"object"`
	// Condition of the resource must be True.
	Condition string `yaml:"condition"`
	// Service must have a ready endpoint.
	Service string `yaml:"service" choice:"object"`
	// Namespace holds the object. The default is the stage's.
	Namespace string `yaml:"namespace"`
}

// Own says whether the stage is the user's own, not an adjustment to a built-in one.
func (s Stage) Own() bool { return s.Chart != nil || s.Manifests != "" }

func (s *Stack) defaultStages() {
	for name, stage := range s.Stages {
		if stage.Own() {
			stage.Namespace = cmp.Or(stage.Namespace, "default")
			s.Stages[name] = stage
		}
		if chart := stage.Chart; chart != nil && chart.Path == "" {
			chart.Version = cmp.Or(stage.Version, chart.Version)
			if strings.HasPrefix(chart.Repo, "oci://") && chart.Name != "" {
				*chart = Chart{OCI: strings.TrimSuffix(chart.Repo, "/") + "/" + chart.Name, Version: chart.Version}
			}
		}
	}
}
