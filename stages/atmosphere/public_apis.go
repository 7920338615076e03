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
		{"keystone", "identity", "identity", "keystone-api", 5000, "/", false,
			map[string]string{"proxy-body-size": "2m", "proxy-read-timeout": "120"}},
		{"barbican", "key_manager", "key-manager", "barbican-api", 9311, "", true, nil},
		{"object-store", "rook_ceph_cluster", "object-store", gatewayService, 80, "", false, uploads},
		{"glance", "image", "image", "glance-api", 9292, "", true, uploads},
		{"cinder", "volumev3", "volume", "cinder-api", 8776, "", true, uploads},
		{"placement", "placement", "placement", "placement-api", 8778, "", true, nil},
		{"nova", "compute", "compute", "nova-api", 8774, "/v2.1", true, nil},
		{"nova", "compute_novnc_proxy", "vnc", "nova-novncproxy", 6080, "/vnc_lite.html", false,
			map[string]string{"proxy-read-timeout": "3600", "proxy-send-timeout": "3600"}},
		{"neutron", "network", "network", "neutron-server", 9696, "", true, nil},
		{"heat", "orchestration", "orchestration", "heat-api", 8004, "", true, stacks},
		{"heat", "cloudformation", "cloudformation", "heat-cfn", 8000, "", false, stacks},
		{"octavia", "load_balancer", "load-balancer", "octavia-api", 9876, "", true, nil},
		{"magnum", "container_infra", "container-infra", "magnum-api", 9511, "", true, nil},
		{"magnum", "container_infra_registry", "container-infra-registry", "magnum-registry", 5000, "", false, nil},
		{"manila", "sharev2", "share", "manila-api", 8786, "", true, nil},
		{"horizon", "dashboard", "dashboard", "horizon-int", 80, "", false,
			map[string]string{"proxy-body-size": "5000m", "proxy-request-buffering": "off", "enable-cors": "true"}},
		{"designate", "dns", "dns", "designate-api", 9001, "", true, nil},
		{"ironic", "baremetal", "baremetal", "ironic-api", 6385, "", true, nil},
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
	return ingress(openStackNamespace, strings.ReplaceAll(api.endpoint, "_", "-"), host, api.service, api.port, annotations)
}
