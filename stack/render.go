package stack

import (
	"context"
	"runtime"
	"slices"

	"github.com/hashicorp/go-multierror"
	"golang.org/x/sync/errgroup"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/node"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stack/spec"
)

// Rendered is one step as it would be applied.
type Rendered struct {
	Step spec.Step
	// Values are a chart's.
	Values config.Values
	// Objects include a chart's CRDs and the hooks that an install or upgrade runs.
	Objects []manifests.Object
}

// Render renders each chart and manifests step of a stage.
func (s *Session) Render(ctx context.Context, stage spec.Stage) (rendered []Rendered, err error) {
	for _, declared := range stage.Steps {
		if !declared.Applies() {
			continue
		}
		step, err := s.build(ctx, stage, declared, Up)
		if err != nil {
			return nil, stageError(stage.Name, err)
		}
		content, err := step.render(ctx)
		if err != nil {
			return nil, stageError(stage.Name, err)
		}
		objects := slices.Concat(content.Objects, content.Hooks)
		rendered = append(rendered, Rendered{Step: declared, Values: content.Values, Objects: objects})
	}
	return rendered, nil
}

// RenderAll renders the named stages side by side, and passes each to use, from any goroutine. It reports all failures.
func (s *Session) RenderAll(
	ctx context.Context, names []string, use func(position int, rendered []Rendered) error,
) error {
	failures := make([]error, len(names))
	var rendering errgroup.Group
	rendering.SetLimit(runtime.GOMAXPROCS(0))
	for i, name := range names {
		rendering.Go(func() error {
			var rendered []Rendered
			if rendered, failures[i] = s.Render(ctx, s.stages[name]); failures[i] == nil {
				failures[i] = use(i, rendered)
			}
			return context.Cause(ctx)
		})
	}
	if err := rendering.Wait(); err != nil {
		return err
	}
	return multierror.Append(nil, failures...).ErrorOrNil()
}

// workload adds up what the stages in the cluster will ask of the nodes.
func (s *Stack) workload(ctx context.Context) (workload node.Workload, err error) {
	for _, name := range s.Names() {
		rendered, err := s.offline.Render(ctx, s.stages[name])
		if err != nil {
			return workload, err
		}
		for _, step := range rendered {
			for _, object := range step.Objects {
				if err := workload.Add(object); err != nil {
					return workload, err
				}
			}
		}
	}
	return workload, nil
}
