package atmosphere

import (
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
)

func (c *catalogue) magnum() service {
	return service{
		name: "magnum", summary: "Kubernetes clusters for tenants", estimate: 3 * time.Minute, trusts: true,
		uses:      []string{"barbican", "heat", "cluster-api"},
		endpoints: apiEndpoints + "container_infra container_infra_registry key_manager orchestration",
		images:    identityImages + "bootstrap rabbit_init magnum_api magnum_conductor magnum_db_sync",
		values:    c.magnumValues,
		after: []spec.Step{
			openStackObjects("cluster-api-driver", c.magnumDriver),
			c.magnumImages(),
		},
	}
}

func (c *catalogue) magnumValues(env *spec.Env) (config.Values, error) {
	user := c.serviceUser("magnum", env)
	stackUser := c.identityUser("magnum-domain", endpointSecret(env, "magnum_keystone_password"))
	values := config.Values{
		"endpoints.identity.auth.magnum_stack_user": stackUser,

		"pod.mounts":                            mounts{}.trust(c.signer()).in("magnum_conductor"),
		"conf.magnum.capi_client.ca_file":       systemTrustFile,
		"conf.magnum.magnum_client.region_name": c.cfg.Region,
		"conf.magnum.keystone_auth": config.Values{
			"auth_url": keystoneInternalURL + "/v3", "username": user["username"], "password": user["password"],
		},
	}
	for _, other := range []string{"barbican", "cinder", "glance", "heat", "manila", "neutron", "nova", "octavia"} {
		values["conf.magnum."+other+"_client"] = config.Values{"endpoint_type": "internalURL", "region_name": c.cfg.Region}
	}
	return nested(values), nil
}

// magnumDriver is what Magnum's Cluster API driver needs beside the chart: the right to manage clusters,
// a proxy to the API servers on private networks, and a registry of the images that those clusters run.
func (c *catalogue) magnumDriver(*spec.Env) ([]*unstructured.Unstructured, error) {
	proxyNodes := spec.ControllerLabel // the proxy works in the networks' namespaces, wherever the backend keeps them
	if c.cfg.Network.Backend == config.OVN {
		proxyNodes = openVSwitchLabel
	}
	proxy, err := c.staticPod("magnum-proxy-pod")
	if err != nil {
		return nil, err
	}
	proxy["nodeSelector"] = config.Values{proxyNodes: "enabled"}
	registry, err := c.staticPod("magnum-registry-pod")
	if err != nil {
		return nil, err
	}
	return []*unstructured.Unstructured{
		object("v1", "Namespace", "", "magnum-system", nil),
		object("rbac.authorization.k8s.io/v1", "ClusterRoleBinding", "", "magnum-cluster-api", config.Values{
			"roleRef": config.Values{"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "cluster-admin"},
			"subjects": []any{
				config.Values{"kind": "ServiceAccount", "name": "magnum-conductor", "namespace": openStackNamespace},
			},
		}),
		object("v1", "ConfigMap", openStackNamespace, "magnum-cluster-api-proxy-config", config.Values{"data": config.Values{
			"magnum_capi_sudoers": "Defaults !requiretty, " +
				"secure_path=\"/var/lib/openstack/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin\"\n" +
				"magnum ALL=(root) NOPASSWD: /var/lib/openstack/bin/privsep-helper\n",
		}}),
		componentWorkload("DaemonSet", "magnum", "cluster-api-proxy", proxy),
		componentWorkload("Deployment", "magnum", "registry", registry),
		componentService("magnum-registry", "magnum", "registry", "magnum", 5000),
	}, nil
}

// staticPod reads a pod's spec, whose containers name their images by key.
func (c *catalogue) staticPod(name string) (config.Values, error) {
	pod, err := staticValues(name)
	c.setImages(pod["containers"])
	return pod, err
}
