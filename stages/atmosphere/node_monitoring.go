package atmosphere

import (
	"context"
	"time"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
)

func (c *catalogue) nodeFeatureDiscoveryStage() spec.Stage {
	return spec.Stage{
		Name: "node-feature-discovery", Summary: "Node labels for hardware features", Estimate: 25 * time.Second,
		Steps: []spec.Step{releaseStep(monitoringNamespace, "node-feature-discovery",
			fixedLayers(valueAt("image", c.repositoryImage("node_feature_discovery"))))},
	}
}

func (c *catalogue) goldpingerStage() spec.Stage {
	return spec.Stage{
		Name: "goldpinger", Summary: "Connectivity checks between nodes", Estimate: 15 * time.Second,
		Steps: []spec.Step{
			releaseStep(monitoringNamespace, "goldpinger", fixedLayers(valueAt("image", c.repositoryImage("goldpinger")))),
		},
	}
}

func (c *catalogue) pushgatewayStage() spec.Stage {
	return c.scrapedStage("pushgateway", "Holds metrics that batch jobs push",
		"prometheus-pushgateway", "prometheus_pushgateway")
}

func (c *catalogue) smartctlExporterStage() spec.Stage {
	stage := c.scrapedStage("smartctl-exporter", "Disk health of physical nodes",
		"prometheus-smartctl-exporter", "prometheus_smartctl_exporter")
	stage.Needs = append(stage.Needs, c.ifEnabled("node-feature-discovery")...)
	return stage
}

// scrapedStage is a chart that brings its own ServiceMonitor, if there is a Prometheus to read it.
func (c *catalogue) scrapedStage(name, summary, release, image string) spec.Stage {
	chart := releaseStep(monitoringNamespace, release, fixedLayers(
		valueAt("image", c.repositoryImage(image)),
		valueAt("serviceMonitor.enabled", c.enabled(prometheusStack)),
	))
	chart.Chart.APIVersions = []string{"monitoring.coreos.com/v1"}
	return spec.Stage{
		Name: name, Summary: summary, Needs: c.ifEnabled(prometheusStack), Estimate: 15 * time.Second,
		Steps: []spec.Step{chart},
	}
}

func (c *catalogue) ipmiExporterStage() spec.Stage {
	return spec.Stage{
		Name: "ipmi-exporter", Summary: "Sensors and event logs of physical nodes",
		// Its label keeps the exporter off virtual machines, which have no IPMI device.
		Needs: c.ifEnabled("node-feature-discovery"), Estimate: 10 * time.Second,
		Steps: []spec.Step{builtStep("ipmi-exporter", monitoringNamespace, c.ipmiExporterObjects)},
	}
}

func (c *catalogue) ipmiExporterObjects(ctx context.Context, env *spec.Env) ([]*unstructured.Unstructured, error) {
	settings, err := roleSetting[config.Values](ctx, env, "ipmi_exporter/defaults/main.yml", "ipmi_exporter_config")
	if err != nil {
		return nil, err
	}
	text, err := yaml.Marshal(settings)
	if err != nil {
		return nil, err
	}
	objects, err := c.staticObjects("ipmi-exporter")
	restartOnChange(objects, string(text))
	file := textConfigMap(monitoringNamespace, "ipmi-exporter", config.Values{"config.yml": string(text)})
	return append(objects, labelled(file, map[string]string{"application": "ipmi-exporter"})), err
}
