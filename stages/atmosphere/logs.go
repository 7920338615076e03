package atmosphere

import (
	"context"
	"time"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
)

func (c *catalogue) lokiStage() spec.Stage {
	chart := releaseStep(monitoringNamespace, "loki", func(ctx context.Context, env *spec.Env) ([]config.Values, error) {
		rules, err := roleSetting[[]any](ctx, env, "loki/vars/main.yml", "_loki_helm_values.extraObjects")
		return []config.Values{
			valueAt("extraObjects", rules),
			valueAt("loki.image", c.registryImage("loki")),
			valueAt("gateway.image", c.registryImage("loki_gateway")),
			valueAt("memcached.image", c.repositoryImage("memcached")),
			valueAt("memcachedExporter.image", c.repositoryImage("prometheus_memcached_exporter")),
			c.claimClass("singleBinary.persistence.storageClass"),
			// Its pods shun each other, so on one node the old one must go first.
			valuesIf(!c.ha(), valueAt("gateway.deploymentStrategy.rollingUpdate",
				config.Values{"maxSurge": int64(0), "maxUnavailable": int64(1)})),
			// The chart's caches would reserve 11 GB of a single node.
			valuesIf(!c.ha(), valueAt("chunksCache.allocatedMemory", int64(256))),
			valuesIf(!c.ha(), valueAt("resultsCache.allocatedMemory", int64(128))),
		}, err
	})
	return spec.Stage{
		Name: "loki", Summary: "Log store", Needs: []string{"csi"}, Estimate: 60 * time.Second,
		Steps: []spec.Step{chart},
	}
}

func (c *catalogue) vectorStage() spec.Stage {
	// field is Vector's own template for an event's field, quoted against Helm's.
	field := func(name string) string { return `{{ print "{{ ` + name + ` }}" }}` }
	return spec.Stage{
		Name: "vector", Summary: "Sends each node's journal and pod logs to Loki",
		Uses: []string{"loki"}, Estimate: 15 * time.Second,
		Steps: []spec.Step{releaseStep(monitoringNamespace, "vector", fixedLayers(
			valueAt("image", c.repositoryImage("vector")),
			valueAt("customConfig.sinks.loki_journald.labels", config.Values{
				"source_type": field("source_type"), "node": field("host"),
				"stream": field("_TRANSPORT"), "unit": field("_SYSTEMD_UNIT"),
			}),
			valueAt("customConfig.sinks.loki_kubernetes_logs.labels", config.Values{
				"source_type": field("source_type"), "node": field("kubernetes.pod_node_name"),
				"stream":         field("kubernetes.stream"),
				"container_name": field("kubernetes.container_name"), "container_image": field("kubernetes.container_image"),
				"pod_name": field("kubernetes.pod_name"), "pod_namespace": field("kubernetes.pod_namespace"),
				"pod_uid": field("kubernetes.pod_uid"), "pod_ip": field("kubernetes.pod_ip"),
				"pod_label_*": field("kubernetes.pod_labels"),
			}),
		))},
	}
}
