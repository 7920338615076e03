package atmosphere

import (
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/wait"
)

// gatewayService is the Service that Rook makes for the RADOS gateway.
const gatewayService = "rook-ceph-rgw-" + cephCluster

func (c *catalogue) objectStore() spec.Stage {
	gateway := openStackObjects("gateway", c.gatewayObjects)
	gateway.Patches = holdingData("CephObjectStore") // Rook never lets one go that has a bucket
	gateway.Wait = []wait.Target{
		wait.Field("cephobjectstores.ceph.rook.io", openStackNamespace, cephCluster, "status.phase", "Ready"),
		wait.Service(openStackNamespace, gatewayService),
	}
	steps := append([]spec.Step{gateway}, c.ingressSteps("object-store")...)
	return spec.Stage{
		Name: "object-store", Summary: "Swift and S3 on Ceph's gateway", Estimate: time.Minute,
		Needs: []string{"rook-ceph", "ceph"},
		Steps: append(steps, c.objectStoreIdentity()),
	}
}

func (c *catalogue) gatewayObjects(env *spec.Env) ([]*unstructured.Unstructured, error) {
	const credentials = gatewayService + "-creds"
	store, err := staticValues("object-store",
		nested(config.Values{
			"auth.keystone.url": keystoneInternalURL, "auth.keystone.serviceUserSecretName": credentials,
			"metadataPool": c.cephPool(), "dataPool": c.cephPool(), "gateway.instances": c.replicas(3),
		}),
		// Rook's own cluster is on the nodes' network, where ingress-nginx has the gateway's port.
		valuesIf(c.cfg.Storage.Ceph != nil, valueAt("gateway.hostNetwork", false)),
	)
	return []*unstructured.Unstructured{
		openStackSecret(credentials, map[string]string{
			"OS_AUTH_TYPE": "password", "OS_IDENTITY_API_VERSION": "3",
			"OS_USERNAME": "rgw-" + c.cfg.Region, "OS_PASSWORD": endpointSecret(env, "rgw_keystone_password"),
			"OS_USER_DOMAIN_NAME": "service", "OS_PROJECT_DOMAIN_NAME": "service", "OS_PROJECT_NAME": "service",
		}),
		object("ceph.rook.io/v1", "CephObjectStore", openStackNamespace, cephCluster, config.Values{"spec": store}),
	}, err
}
