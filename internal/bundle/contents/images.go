package contents

import (
	"context"
	"slices"

	"github.com/stackctl/stackctl/internal/images"
	"github.com/stackctl/stackctl/internal/node"
	"github.com/stackctl/stackctl/stack"
)

// Images lists the container images of the named stages, sorted.
func Images(ctx context.Context, s *stack.Stack, names []string) ([]string, error) {
	onNodes, inCluster := s.Split(names)
	byStage := make([][]string, len(inCluster))
	err := s.Offline().RenderAll(ctx, inCluster, func(position int, rendered []stack.Rendered) error {
		for _, step := range rendered {
			for _, object := range step.Objects {
				byStage[position] = append(byStage[position], images.Find(object.Object)...)
			}
		}
		return nil
	})
	all := append([]string{}, slices.Concat(byStage...)...)
	if len(onNodes) > 0 {
		all = append(all, node.Images(s.Config)...)
	}
	slices.Sort(all)
	return slices.Compact(all), err
}
