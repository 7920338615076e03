package atmosphere

import (
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
)

func (c *catalogue) memcached() service {
	metrics := openStackObjects("metrics", func(*spec.Env) ([]*unstructured.Unstructured, error) {
		exporter := componentService("memcached-metrics", "memcached", "server", "metrics", 9150)
		return []*unstructured.Unstructured{exporter}, nil
	})
	return service{
		name: "memcached", summary: "Cache for tokens and sessions", estimate: 20 * time.Second,
		endpoints: "oslo_cache",
		images:    "dep_check memcached prometheus_memcached_exporter",
		after:     []spec.Step{metrics},
	}
}

// componentService is a Service for one port of the pods with OpenStack-Helm's labels for a component.
func componentService(name, application, component, portName string, port int64) *unstructured.Unstructured {
	built := object("v1", "Service", openStackNamespace, name, config.Values{"spec": config.Values{
		"selector": config.Values{"application": application, "component": component},
		"ports":    []any{config.Values{"name": portName, "protocol": "TCP", "port": port, "targetPort": port}},
	}})
	built.SetLabels(map[string]string{"application": application, "component": component})
	return built
}
