package atmosphere

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/stack/spec"
)

// publicAPI is something that a stage of the OpenStack layer publishes through an Ingress.
type publicAPI struct {
	stage string
	// endpoint is its key in the charts' endpoints and, with hyphens, the name of its Ingress.
	endpoint string
	// hostname is one of HostnameKeys.
	hostname string
	service  string
	port     int64
	// path replaces the one in the charts.
	path string
	// hasUser says that the charts which call it know the stage's Keystone user.
	hasUser bool
	// nginx holds annotations for ingress-nginx, without their prefix.
	nginx map[string]string
}

func publicAPIs() []publicAPI {
	uploads := map[string]string{"proxy-body-size": "0", "proxy-request-buffering": "off"}
	stacks := map[string]string{"proxy-read-timeout": "630"} // outlasts Heat's RPC timeout
	return []publicAPI{
		{
			stage: "keystone", endpoint: "identity", hostname: "identity",
			service: "keystone-api", port: 5000, path: "/",
			nginx: map[string]string{"proxy-body-size": "2m", "proxy-read-timeout": "120"},
		}, {
			stage: "barbican", endpoint: "key_manager", hostname: "key-manager",
			service: "barbican-api", port: 9311, hasUser: true,
		}, {
			stage: "object-store", endpoint: "rook_ceph_cluster", hostname: "object-store",
			service: gatewayService, port: 80, nginx: uploads,
		}, {
			stage: "glance", endpoint: "image", hostname: "image",
			service: "glance-api", port: 9292, hasUser: true, nginx: uploads,
		}, {
			stage: "cinder", endpoint: "volumev3", hostname: "volume",
			service: "cinder-api", port: 8776, hasUser: true, nginx: uploads,
		}, {
			stage: "placement", endpoint: "placement", hostname: "placement",
			service: "placement-api", port: 8778, hasUser: true,
		}, {
			stage: "nova", endpoint: "compute", hostname: "compute",
			service: "nova-api", port: 8774, path: "/v2.1", hasUser: true,
		}, {
			stage: "nova", endpoint: "compute_novnc_proxy", hostname: "vnc",
			service: "nova-novncproxy", port: 6080, path: "/vnc_lite.html",
			nginx: map[string]string{"proxy-read-timeout": "3600", "proxy-send-timeout": "3600"},
		}, {
			stage: "neutron", endpoint: "network", hostname: "network",
			service: "neutron-server", port: 9696, hasUser: true,
		}, {
			stage: "heat", endpoint: "orchestration", hostname: "orchestration",
			service: "heat-api", port: 8004, hasUser: true, nginx: stacks,
		}, {
			stage: "heat", endpoint: "cloudformation", hostname: "cloudformation",
			service: "heat-cfn", port: 8000, nginx: stacks,
		}, {
			stage: "octavia", endpoint: "load_balancer", hostname: "load-balancer",
			service: "octavia-api", port: 9876, hasUser: true,
		}, {
			stage: "magnum", endpoint: "container_infra", hostname: "container-infra",
			service: "magnum-api", port: 9511, hasUser: true,
		}, {
			stage: "magnum", endpoint: "container_infra_registry", hostname: "container-infra-registry",
			service: "magnum-registry", port: 5000,
		}, {
			stage: "manila", endpoint: "sharev2", hostname: "share",
			service: "manila-api", port: 8786, hasUser: true,
		}, {
			stage: "horizon", endpoint: "dashboard", hostname: "dashboard",
			service: "horizon-int", port: 80,
			nginx: map[string]string{"proxy-body-size": "5000m", "proxy-request-buffering": "off", "enable-cors": "true"},
		}, {
			stage: "designate", endpoint: "dns", hostname: "dns",
			service: "designate-api", port: 9001, hasUser: true,
		}, {
			stage: "ironic", endpoint: "baremetal", hostname: "baremetal",
			service: "ironic-api", port: 6385, hasUser: true,
		},
	}
}

// ingressSteps is the step that publishes a stage's APIs, if it has any.
func (c *catalogue) ingressSteps(stage string) []spec.Step {
	var apis []publicAPI
	for _, api := range publicAPIs() {
		if api.stage == stage {
			apis = append(apis, api)
		}
	}
	if len(apis) == 0 {
		return nil
	}
	step := openStackObjects("ingress", func(*spec.Env) ([]*unstructured.Unstructured, error) {
		var objects []*unstructured.Unstructured
		for _, api := range apis {
			objects = append(objects, c.apiIngress(api))
		}
		return objects, nil
	})
	// With these off, the Ingresses are left to a controller and an issuer of the operator's own.
	return []spec.Step{needing(step, c.ifEnabled("ingress-nginx", "cluster-issuer")...)}
}

func (c *catalogue) apiIngress(api publicAPI) *unstructured.Unstructured {
	const prefix = "nginx.ingress.kubernetes.io/"
	host := c.hostname(api.hostname)
	annotations := map[string]string{}
	for key, value := range api.nginx {
		annotations[prefix+key] = value
	}
	if api.nginx["enable-cors"] != "" {
		annotations[prefix+"cors-allow-origin"] = host
	}
	name := strings.ReplaceAll(api.endpoint, "_", "-")
	return ingress(openStackNamespace, name, host, api.service, api.port, annotations)
}
