package stack

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/stackctl/stackctl/charts"
	"github.com/stackctl/stackctl/internal/state"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stack/spec"
)

// rollbackTarget is the last state that was ready or, if the stage is in that, the one before.
func rollbackTarget(record state.Stage, present state.Marks) state.Marks {
	if present.Same(record.LastReady) {
		return record.ReadyBefore
	}
	return record.LastReady
}

// recall builds the steps from their histories. The target becomes both of the record's states with the first write,
// so that a rollback that is run again, finished or not, never goes anywhere else.
func (r *stageRun) recall(ctx context.Context) error {
	record := r.record()
	r.Steps = whereRecorded(r.Steps, record)
	present, stores := record.Targets(), map[string]charts.Store{}
	for _, step := range r.Steps {
		if _, applied := present[step.Name]; applied && step.Chart != nil {
			store, err := charts.Open(ctx, r.run.client, step.Chart.Namespace, step.Chart.Release)
			if err != nil {
				return err
			}
			// The helm program may have had a turn since.
			present[step.Name], stores[step.Name] = store.History.Latest().Mark(), store
		}
	}
	target := rollbackTarget(record, present)
	if len(target) == 0 || !record.Phase.Present() {
		return errors.New("there is no earlier revision to roll back to")
	}
	for name, mark := range target {
		if !declares(r.Stage, name) && record.Step(name).Digest != mark.Digest {
			return fmt.Errorf("the state to return to had a part %s, which the config no longer has: "+
				"change the config back, and run stackctl up", name)
		}
	}
	for _, declared := range r.Steps {
		if !declared.Applies() {
			continue
		}
		step := &objectStep{Step: declared, session: r.run.Session, stage: r.Stage, goal: Rollback, outputs: &reading{}}
		r.built[declared.Name] = step
		mark, marked := target[declared.Name]
		if !marked {
			continue
		}
		// A step that stays in its revision is recalled too, since its objects may have drifted.
		stays := mark.Digest == present[declared.Name].Digest && mark.Digest == step.recorded().Digest
		if stays {
			mark = present[declared.Name]
		}
		err := step.recall(ctx, stores[declared.Name], mark)
		if stays && errors.Is(err, manifests.ErrForgotten) {
			step.wanted = nil
		} else if err != nil {
			return err
		}
	}
	r.edit(func(record *state.Stage) { record.LastReady, record.ReadyBefore = target, target })
	return nil
}

// whereRecorded puts each step in the namespace that it was applied to, which the config may no longer name.
func whereRecorded(declared []spec.Step, record state.Stage) []spec.Step {
	steps := slices.Clone(declared)
	for i, step := range steps {
		switch recorded := record.Step(step.Name); {
		case recorded.Target.Digest == "":
		case step.Chart != nil:
			steps[i].Chart = new(*step.Chart)
			steps[i].Chart.Namespace = recorded.Namespace
		case step.Manifests != nil:
			steps[i].Manifests = new(*step.Manifests)
			steps[i].Manifests.Namespace = recorded.Namespace
		}
	}
	return steps
}

func (o *objectStep) recall(ctx context.Context, store charts.Store, mark manifests.Mark) (err error) {
	if o.Chart != nil {
		o.wanted, err = charts.Recall(ctx, store, mark, o.chartOptions())
		return err
	}
	plain := o.plain()
	o.wanted = plain
	return plain.Recall(ctx, mark)
}
