// Package standins generates small charts and manifests that take the place of the pinned sources, so that the whole
// catalogue runs on a sandbox with no network. They have the real ones' Services, CRDs and webhooks, and start no real program.
package standins

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/source"
	"github.com/stackctl/stackctl/stack/spec"
)

// Sources holds a stand-in for every file that the catalogue reads, at the real one's path.
func Sources() spec.Sources { return sources{sync.OnceValues(generate)} }

type sources struct {
	trees func() (map[source.ID]tree, error)
}

func (s sources) FS(_ context.Context, id source.ID) (fs.FS, error) {
	trees, err := s.trees()
	if err != nil {
		return nil, fmt.Errorf("generate the stand-ins: %w", err)
	}
	if trees[id] == nil {
		return nil, fmt.Errorf("source %s has no stand-in", id)
	}
	return trees[id], nil
}

// Replace returns the stages with stand-ins for all that they would read from the pinned sources.
// A user's own charts and manifests stay as they are.
func Replace(stages []spec.Stage) []spec.Stage {
	standIns := Sources()
	stages = slices.Clone(stages)
	for i := range stages {
		stages[i].Steps = slices.Clone(stages[i].Steps)
		for j := range stages[i].Steps {
			step := &stages[i].Steps[j]
			if step.Chart != nil && step.Chart.Source != "" {
				step.Chart = replaceChart(*step.Chart, standIns)
			}
			if step.Manifests != nil {
				step.Manifests = replaceManifests(*step.Manifests, standIns)
			}
		}
	}
	return stages
}

func replaceChart(chart spec.Chart, standIns spec.Sources) *spec.Chart {
	chart.Files = chartFiles{standIns, chart.Source, chart.Dir}
	chart.Source, chart.Dir = "", ""
	if chart.Values != nil {
		chart.Values = reading[config.Values](standIns, chart.Values)
	}
	return &chart
}

func replaceManifests(manifests spec.Manifests, standIns spec.Sources) *spec.Manifests {
	manifests.Build = reading[[]*unstructured.Unstructured](standIns, manifests.Build)
	if inputs := manifests.Inputs; inputs != nil {
		manifests.Inputs = func(env *spec.Env) []string { return append([]string{"stand-ins"}, inputs(env)...) }
	}
	return &manifests
}

// reading has a builder see the given sources.
func reading[T any](standIns spec.Sources, build func(context.Context, *spec.Env) (T, error)) func(context.Context, *spec.Env) (T, error) {
	return func(ctx context.Context, env *spec.Env) (T, error) {
		replaced := *env
		replaced.Sources = standIns
		return build(ctx, &replaced)
	}
}

// chartFiles is a folder of a source, generated when it is first opened.
type chartFiles struct {
	sources spec.Sources
	id      source.ID
	dir     string
}

func (c chartFiles) Open(name string) (fs.File, error) {
	files, err := c.sources.FS(context.Background(), c.id)
	if err != nil {
		return nil, err
	}
	if files, err = fs.Sub(files, c.dir); err != nil {
		return nil, err
	}
	return files.Open(name)
}
