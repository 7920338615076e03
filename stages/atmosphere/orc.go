package atmosphere

import (
	"context"
	"encoding/json"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kustomize "sigs.k8s.io/kustomize/api/types"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/source"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stack/spec"
)

const orcImage = "openstack_resource_controller"

func (c *catalogue) orcStage() spec.Stage {
	controller := builtStep("orc", "orc-system", c.orcObjects)
	controller.Version = c.version("orc")
	controller.Manifests.Inputs = c.imageInputs(orcImage)
	return spec.Stage{
		Name: "orc", Summary: "OpenStack Resource Controller", Estimate: 30 * time.Second,
		Manages: cloudAPIs(), Steps: []spec.Step{controller},
	}
}

// cloudAPIs are the stages that must still answer when a controller deletes the servers and networks that it made.
func cloudAPIs() []string {
	return []string{"keystone", "glance", "cinder", "nova", "neutron", "octavia", "ingress-nginx", "keepalived"}
}

func (c *catalogue) orcObjects(ctx context.Context, env *spec.Env) ([]*unstructured.Unstructured, error) {
	files, err := env.Sources.FS(ctx, source.ID("orc-"+c.version("orc")))
	if err != nil {
		return nil, err
	}
	patch, err := json.Marshal(object("apps/v1", "Deployment", "orc-system", "orc-controller-manager",
		valueAt("spec.template.spec", config.Values{
			"nodeSelector": onControllers(),
			"containers":   []any{config.Merge(config.Values{"name": "manager"}, c.pullPolicyAt("imagePullPolicy"))},
		})))
	if err != nil {
		return nil, err
	}
	image := parseImage(c.image(orcImage))
	return manifests.Kustomize(files, "config/default", &kustomize.Kustomization{
		Images:  []kustomize.Image{{Name: "controller", NewName: image.name(), NewTag: image.tag, Digest: image.digest}},
		Patches: []kustomize.Patch{{Patch: string(patch)}},
	})
}
