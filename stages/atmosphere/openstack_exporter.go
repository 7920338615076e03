package atmosphere

import (
	"context"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
)

// exportedDatabases are the enabled stages whose databases the exporter reads.
func (c *catalogue) exportedDatabases() []string {
	return c.ifEnabled("cinder", "designate", "glance", "heat", "ironic", "keystone",
		"magnum", "manila", "neutron", "nova", "octavia", "placement")
}

func (c *catalogue) openStackExporterStage() spec.Stage {
	return spec.Stage{
		Name: "openstack-exporter", Summary: "Metrics from OpenStack's APIs and databases",
		Uses: append([]string{"keystone"}, c.exportedDatabases()...), Estimate: 20 * time.Second,
		Steps: []spec.Step{builtStep("openstack-exporter", openStackNamespace, c.openStackExporterObjects)},
	}
}

func (c *catalogue) openStackExporterObjects(ctx context.Context, env *spec.Env) ([]*unstructured.Unstructured, error) {
	const defaults = "openstack_exporter/defaults/main.yml"
	args, err := roleSetting[[]any](ctx, env, defaults, "openstack_exporter_args")
	if err != nil {
		return nil, err
	}
	// The database exporter has Neutron's figures, but for OVN's agents, which only the API knows.
	networkArgs := anyList("--disable-service.network")
	if c.cfg.Network.Backend == config.OVN && c.enabled("neutron") {
		networkArgs, err = roleSetting[[]any](ctx, env, defaults, "openstack_exporter_neutron_disabled_metrics")
		if err != nil {
			return nil, err
		}
	}
	objects, err := c.staticObjects("openstack-exporter")
	editContainer(objects, "openstack-exporter", func(container config.Values) {
		container["args"] = append(args, networkArgs...)
	})
	// Each URL comes straight from its chart's Secret: the pod waits until all exist, and no copy goes stale.
	editContainer(objects, "openstack-database-exporter", func(container config.Values) {
		for _, service := range c.exportedDatabases() {
			addEnv(container, envFromSecret(strings.ToUpper(service)+"_DATABASE_URL", service+"-db-user", "DB_CONNECTION"))
		}
		if c.enabled("nova") {
			addEnv(container, envFromSecret("NOVA_API_DATABASE_URL", "nova-db-api-user", "DB_CONNECTION"))
		}
	})
	return objects, err
}
