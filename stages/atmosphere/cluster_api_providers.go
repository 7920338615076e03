package atmosphere

import (
	"context"
	"fmt"
	"path"

	"github.com/drone/envsubst/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/source"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stack/spec"
)

const clusterctlGroup = "clusterctl.cluster.x-k8s.io"

// clusterAPIProvider is one entry of clusterctl's inventory.
type clusterAPIProvider struct {
	label, name, kind, version string
	namespace, file            string
	imageKey, repository       string
}

func (r clusterAPIRelease) providers() []clusterAPIProvider {
	const images = "registry.k8s.io/cluster-api/"
	return []clusterAPIProvider{
		{
			label: "cluster-api", name: "cluster-api", kind: "CoreProvider", version: r.core,
			namespace: "capi-system", file: "core-components.yaml",
			imageKey: "cluster_api_controller", repository: images + "cluster-api-controller",
		}, {
			label: "bootstrap-kubeadm", name: "kubeadm", kind: "BootstrapProvider", version: r.core,
			namespace: "capi-kubeadm-bootstrap-system", file: "bootstrap-components.yaml",
			imageKey: "cluster_api_kubeadm_bootstrap_controller", repository: images + "kubeadm-bootstrap-controller",
		}, {
			label: "control-plane-kubeadm", name: "kubeadm", kind: "ControlPlaneProvider", version: r.core,
			namespace: "capi-kubeadm-control-plane-system", file: "control-plane-components.yaml",
			imageKey: "cluster_api_kubeadm_control_plane_controller", repository: images + "kubeadm-control-plane-controller",
		}, {
			label: "infrastructure-openstack", name: "openstack", kind: "InfrastructureProvider", version: r.openStack,
			namespace: "capo-system", file: "infrastructure-components.yaml",
			imageKey: "cluster_api_openstack_controller", repository: "registry.k8s.io/capi-openstack/capi-openstack-controller",
		},
	}
}

// clusterAPIObjects is what clusterctl init leaves, so that clusterctl can still manage the providers.
func (c *catalogue) clusterAPIObjects(ctx context.Context, env *spec.Env) ([]*unstructured.Unstructured, error) {
	objects, err := c.staticObjects("clusterctl")
	if err != nil {
		return nil, err
	}
	for _, provider := range c.clusterAPIRelease().providers() {
		components, err := provider.components(ctx, env)
		if err != nil {
			return nil, err
		}
		for _, component := range components {
			if component.GetKind() == "Deployment" {
				c.adjustManager(provider, component)
			}
		}
		entry := object(clusterctlGroup+"/v1alpha3", "Provider", provider.namespace, provider.label,
			config.Values{"providerName": provider.name, "type": provider.kind, "version": provider.version})
		inventory := labelled(entry, map[string]string{clusterctlGroup + "/core": "inventory"})
		for _, component := range append(components, inventory) {
			labels := map[string]string{clusterctlGroup: "", "cluster.x-k8s.io/provider": provider.label}
			objects = append(objects, labelled(component, labels))
		}
	}
	return objects, nil
}

// components reads the provider's file with the variables that Magnum's driver needs, and defaults for the rest.
func (p clusterAPIProvider) components(ctx context.Context, env *spec.Env) ([]*unstructured.Unstructured, error) {
	file := path.Join("roles/cluster_api/files/providers", p.label, p.version, p.file)
	template, err := sourceFile(ctx, env, source.Kubernetes, file)
	if err != nil {
		return nil, err
	}
	variables := map[string]string{"CLUSTER_TOPOLOGY": "true", "EXP_CLUSTER_RESOURCE_SET": "true"}
	text, err := envsubst.Eval(string(template), func(name string) string { return variables[name] })
	if err != nil {
		return nil, fmt.Errorf("substitute the variables of %s: %w", file, err)
	}
	components, err := manifests.Decode([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", file, err)
	}
	return components, nil
}

func (c *catalogue) adjustManager(provider clusterAPIProvider, deployment *unstructured.Unstructured) {
	mapAt(podTemplateOf(deployment), "spec")["nodeSelector"] = onControllers()
	for _, container := range containersOf(deployment) {
		c.setImage(container, provider.imageKey)
		if provider.name == "openstack" {
			addEnv(container, envVar("CLUSTER_API_OPENSTACK_INSTANCE_CREATE_TIMEOUT", "10"))
		}
	}
}
