package stack

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/go-multierror"
	"k8s.io/utils/ptr"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/state"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/stages/atmosphere"
	"github.com/stackctl/stackctl/wait"
)

// Declare returns the given stages, the catalogue's and the user's own, with the config's settings laid over them.
func Declare(cfg *config.Stack, first ...spec.Stage) ([]spec.Stage, error) {
	catalogue, err := atmosphere.Stages(cfg)
	if err != nil {
		return nil, err
	}
	stages := slices.Concat(first, catalogue)
	for _, name := range slices.Sorted(maps.Keys(cfg.Stages)) {
		if own := cfg.Stages[name]; (own.Chart != nil || own.Manifests != "") && ptr.Deref(own.Enabled, true) {
			stages = append(stages, ownStage(name, own))
		}
	}
	var problems *multierror.Error
	for i := range stages {
		if settings, found := cfg.Stages[stages[i].Name]; found {
			problems = multierror.Append(problems, adjust(&stages[i], settings))
		}
	}
	return stages, problems.ErrorOrNil()
}

func ownStage(name string, own config.Stage) spec.Stage {
	stage, namespace := spec.Stage{Name: name, Own: true}, own.Namespace
	if own.Chart != nil {
		chart := &spec.Chart{Release: name, Namespace: namespace, Location: own.Chart}
		stage.Steps = append(stage.Steps, spec.Step{Name: name, Chart: chart})
	}
	if own.Manifests != "" {
		build := func(_ context.Context, env *spec.Env) ([]manifests.Object, error) {
			objects, notices, err := manifests.Read(own.Manifests)
			for _, notice := range notices {
				env.Notice(notice)
			}
			return objects, err
		}
		source := &spec.Manifests{Namespace: namespace, Build: build}
		stage.Steps = append(stage.Steps, spec.Step{Name: "manifests", Manifests: source})
	}
	return stage
}

func adjust(stage *spec.Stage, settings config.Stage) error {
	stage.Needs, stage.Uses = state.Union(stage.Needs, settings.Needs), state.Union(stage.Uses, settings.Uses)
	stage.Timeout = cmp.Or(settings.Timeout, stage.Timeout)
	stage.Steps = slices.Clone(stage.Steps)
	namespace := ""
	for i := range stage.Steps {
		step := &stage.Steps[i]
		step.Patches = slices.Concat(step.Patches, settings.Patches)
		namespace = cmp.Or(namespace, step.Namespace())
	}
	isMainChart := func(step spec.Step) bool { return step.Chart != nil && step.Name == stage.Name }
	main := slices.IndexFunc(stage.Steps, isMainChart)
	if main < 0 {
		main = slices.IndexFunc(stage.Steps, func(step spec.Step) bool { return step.Chart != nil })
	}
	if main >= 0 {
		chart := *stage.Steps[main].Chart
		chart.Overrides, stage.Steps[main].Chart, namespace = settings.Values, &chart, chart.Namespace
	} else if len(settings.Values) > 0 {
		return fmt.Errorf("stage %s has no chart, so values would do nothing: use patches", stage.Name)
	}
	last := &stage.Steps[len(stage.Steps)-1]
	for _, gate := range settings.Wait {
		last.Wait = append(slices.Clone(last.Wait), targetOf(gate, cmp.Or(gate.Namespace, namespace)))
	}
	return nil
}

func targetOf(gate config.Wait, namespace string) wait.Target {
	if gate.Service != "" {
		return wait.Service(namespace, gate.Service)
	}
	resource, name, _ := strings.Cut(gate.Resource, "/")
	return wait.Condition(resource, namespace, name, gate.Condition)
}
