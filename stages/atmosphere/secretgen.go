package atmosphere

import (
	"context"
	"fmt"
	"regexp"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/internal/source"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stack/spec"
)

func (c *catalogue) secretgenStage() spec.Stage {
	const image = "secretgen_controller"
	build := func(ctx context.Context, env *spec.Env) ([]*unstructured.Unstructured, error) {
		template, err := sourceFile(ctx, env, source.Common, "roles/secretgen_controller/templates/release.yml.tpl")
		if err != nil {
			return nil, err
		}
		// The image is the template's only variable.
		variable := regexp.MustCompile(`\{\{ secretgen_controller_image [^}]*\}\}`)
		objects, err := manifests.Decode(variable.ReplaceAll(template, []byte(image)))
		if err != nil {
			return nil, fmt.Errorf("read secretgen-controller's manifests: %w", err)
		}
		c.setImages(anyList(containersOf(objects...)...))
		return objects, nil
	}
	controller := builtStep("secretgen", "secretgen-controller", build)
	controller.Manifests.Inputs = c.imageInputs(image)
	return spec.Stage{
		Name: "secretgen", Summary: "Controller that generates passwords and keys", Estimate: 20 * time.Second,
		Steps: []spec.Step{controller},
	}
}
