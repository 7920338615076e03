package contents

import (
	"context"
	"slices"

	"github.com/stackctl/stackctl/internal/deploy"
	"github.com/stackctl/stackctl/internal/images"
	"github.com/stackctl/stackctl/internal/node"
)

// Images lists the container images of the named stages, sorted.
func Images(ctx context.Context, engine *deploy.Engine, names []string) ([]string, error) {
	onNodes, inCluster := engine.Split(names)
	byStage := make([][]string, len(inCluster))
	err := engine.RenderAll(ctx, inCluster, func(position int, rendered []deploy.Rendered) error {
		for _, step := range rendered {
			for _, object := range step.Objects {
				if object.GetKind() != "CustomResourceDefinition" {
					byStage[position] = findImages(byStage[position], "", object.Object)
				}
			}
		}
		return nil
	})
	images := append([]string{}, slices.Concat(byStage...)...)
	if len(onNodes) > 0 {
		images = append(images, node.Images(engine.Config)...)
	}
	slices.Sort(images)
	return slices.Compact(images), err
}

func findImages(found []string, _ string, object map[string]any) []string {
	return append(found, images.Find(object)...)
}
