// Package atmosphere is the catalogue of built-in stages: the contents of VEXXHOST's Atmosphere.
package atmosphere

import (
	"fmt"
	"slices"

	"github.com/hashicorp/go-multierror"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
)

// catalogue builds the stages for one config.
type catalogue struct {
	cfg    *config.Stack
	pinned map[string]string // image references by key
}

// Names lists every stage of the catalogue, enabled or not, layer by layer.
func Names() []string {
	return []string{
		"node-labels", "cilium", "envoy-gateway", "cert-manager", "cluster-issuer", "ingress-nginx",
		"csi", "keepalived",
		"rabbitmq-operator", "percona-operator", "percona", "memcached", "valkey", "keycloak",
		"rook-ceph", "ceph", "object-store",
		"keystone", "barbican", "glance", "cinder", "staffeln", "placement",
		"openvswitch", "ovn", "libvirt", "neutron-coredns",
		"nova", "neutron", "heat", "octavia", "magnum", "manila", "horizon", "designate", "ironic",
		"orc", "cluster-api",
		"secretgen", "node-feature-discovery", "kube-prometheus-stack", "loki", "vector", "goldpinger",
		"ipmi-exporter", "smartctl-exporter", "pushgateway", "openstack-exporter",
		"certificates",
	}
}

// Stages returns the enabled stages in the order of Names. Their edges name only enabled stages.
func Stages(cfg *config.Stack) ([]spec.Stage, error) {
	c, err := newCatalogue(cfg)
	if err != nil {
		return nil, err
	}
	problems := multierror.Append(c.checkChoices(), c.checkHostnames(), c.checkImages())

	declared := map[string]spec.Stage{}
	for _, stage := range slices.Concat(c.platformStages(), c.openStackStages()) {
		declared[stage.Name] = stage
	}
	var stages []spec.Stage
	for _, name := range Names() {
		if stage, ok := declared[name]; ok && c.enabled(name) {
			problems = multierror.Append(problems, c.resolveEdges(&stage))
			stage.RestsOn, stage.Makes = c.restsOn(name), MadeBy(name)
			stages = append(stages, stage)
		}
	}
	if err := problems.ErrorOrNil(); err != nil {
		return nil, err
	}
	return stages, nil
}

func newCatalogue(cfg *config.Stack) (*catalogue, error) {
	pinned, err := pinnedImages()
	if err != nil {
		return nil, err
	}
	c := &catalogue{cfg: cfg, pinned: pinned}
	pinned[orcImage] = "quay.io/orc/openstack-resource-controller:" + c.version("orc")
	for _, provider := range c.clusterAPIRelease().providers() {
		pinned[provider.imageKey] = provider.repository + ":" + provider.version
	}
	return c, nil
}

// platformStages is every stage outside the OpenStack layer, enabled or not.
func (c *catalogue) platformStages() []spec.Stage {
	return []spec.Stage{
		nodeLabelsStage(), c.ciliumStage(), c.envoyGatewayStage(), c.certManagerStage(), c.clusterIssuerStage(),
		c.ingressNginxStage(), c.csiStage(), c.keepalivedStage(),
		c.rabbitMQOperatorStage(), c.perconaOperatorStage(), c.perconaStage(), c.valkeyStage(), c.keycloakStage(),
		c.rookCephStage(), c.cephStage(),
		c.orcStage(), c.clusterAPIStage(),
		c.secretgenStage(), c.nodeFeatureDiscoveryStage(), c.prometheusStage(), c.lokiStage(), c.vectorStage(),
		c.goldpingerStage(), c.ipmiExporterStage(), c.smartctlExporterStage(),
		c.pushgatewayStage(), c.openStackExporterStage(),
		c.certificatesStage(),
	}
}

// resolveEdges drops the edges to stages that something outside replaces, and refuses those to stages that are off.
func (c *catalogue) resolveEdges(stage *spec.Stage) error {
	var problems *multierror.Error
	var refused []string
	resolve := func(edges []string) []string {
		var kept []string
		for _, other := range edges {
			switch {
			case c.replaced(other) || slices.Contains(kept, other) || slices.Contains(refused, other):
			case c.enabled(other):
				kept = append(kept, other)
			default:
				refused = append(refused, other)
				problems = multierror.Append(problems, fmt.Errorf(
					"stage %s needs %s, which is off%s: turn %[2]s on, or set stages.%[1]s.enabled to false",
					stage.Name, other, c.whyOff(other)))
			}
		}
		return kept
	}
	stage.Needs, stage.Uses = resolve(stage.Needs), resolve(stage.Uses)
	for i := range stage.Steps {
		stage.Steps[i].Needs = resolve(stage.Steps[i].Needs)
	}
	if len(stage.Needs) == 0 {
		stage.Needs = c.foundation(stage.Name)
	}
	return problems.ErrorOrNil()
}

// foundation is what a stage with no other need stands on. It is a need, not a use: on a node without
// labels or a network a DaemonSet wants no pod, and would count as ready.
func (c *catalogue) foundation(name string) []string {
	switch {
	case name == "node-labels":
		return nil
	case name != "cilium" && c.enabled("cilium"):
		return []string{"cilium"}
	}
	return c.ifEnabled("node-labels")
}
