package standins

import (
	"bytes"
	"embed"
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/stackctl/stackctl/internal/source"
)

//go:embed platform.yaml openstack.yaml templates files
var embedded embed.FS

// standIn is one row of the tables: a chart or, with a File, plain manifests.
type standIn struct {
	// Name is the release. A chart is at charts/NAME in Atmosphere's source, unless Source and Dir say otherwise.
	Name, Version string
	Source        source.ID
	Dir           string
	// File gets the objects as manifests, in Namespace.
	// It is under Dir, in a folder for each of Versions if there are any.
	File      string
	Versions  []string
	Namespace string

	// CRDs lists kinds by "group/version". Of several versions the last is stored, and the first webhook converts.
	// A kind is followed by * if it is cluster-scoped.
	CRDs      map[string]string `yaml:"crds"`
	Workloads []workload
	Webhooks  []webhook

	// OpenStack gives the chart OpenStack-Helm's shape: a config Secret, and pods that wait for Jobs and Services.
	OpenStack bool `yaml:"openstack"`
	// Database and Broker say that the service has one. Catalogue lists its endpoints as "name type host:port/path".
	Database, Broker bool
	Catalogue        []string
}

// workload is a Deployment unless Kind says otherwise.
type workload struct {
	Name, Kind string
	// Services select the workload's pods. A name may start with "namespace/".
	Services map[string][]int
	// Hook lists the Helm events of a Job.
	Hook string
	// Image is the path of a {repository, tag} in the values, a key of images.tags, or in manifests the reference.
	Image string
	// Replicas is the key under pod.replicas.
	Replicas string
	// When is a condition in Helm's template language.
	When string
	// On is the role label of the nodes that run it: the controllers' unless given, and none for "any".
	On          string
	HostNetwork bool `yaml:"hostNetwork"`
	Args        []string
	Env         map[string]string
	Containers  int
	// Probes names the chart's habit, a key of probeHabits. In a pod with sidecars it is theirs alone.
	Probes string
	// StartupProbe says that the chart itself gives it one.
	StartupProbe bool `yaml:"startupProbe"`
	// Secrets are mounted.
	Secrets []string

	// Component is the pod's label. The pod waits for Jobs, for the Services in Calls, and for the pod
	// Beside it on its node, given as "application/component".
	Component   string
	Jobs, Calls []string
	Beside      string
	// CallsIfTold are Services, by endpoint, that it waits for only if the values list them under dependencies.
	CallsIfTold map[string]string `yaml:"callsIfTold"`
}

type webhook struct {
	// KIND in Name stands for the lower-case kind.
	Name, Service string
	Port          int
	// Kinds are Validating, Mutating or both.
	Kinds []string
	// Resources are "plural.group".
	Resources []string
	FailOpen  bool `yaml:"failOpen"`
	Hook      string
	// Certificate is made and injected by cert-manager; CASecret is only injected.
	Certificate string
	CASecret    string `yaml:"caSecret"`
}

func readTables() ([]standIn, error) {
	var all []standIn
	for _, name := range []string{"platform.yaml", "openstack.yaml"} {
		data, err := embedded.ReadFile(name)
		if err != nil {
			return nil, err
		}
		var rows []standIn
		decoder := yaml.NewDecoder(bytes.NewReader(data))
		decoder.KnownFields(true)
		if err := decoder.Decode(&rows); err != nil {
			return nil, fmt.Errorf("read %s: %w", name, err)
		}
		all = append(all, rows...)
	}
	return all, nil
}
