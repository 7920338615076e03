package stack

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/charts"
	"github.com/stackctl/stackctl/internal/removal"
	"github.com/stackctl/stackctl/internal/state"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/stages"
)

func declares(stage spec.Stage, step string) bool {
	return slices.ContainsFunc(stage.Steps, func(declared spec.Step) bool { return declared.Name == step })
}

// leftRunning reports whether a step that a built-in stage no longer has must stay all the same:
// a storage driver, a broker or a key may still serve the data from before the config changed.
func leftRunning(stage spec.Stage, step state.Step) bool {
	serves := func(entry manifests.Entry) bool {
		return entry.Custom() || manifests.IsData(entry.Ref, &metav1.ObjectMeta{})
	}
	return !stage.Own && !declares(stage, step.Name) && (step.Release != "" || slices.ContainsFunc(step.Inventory, serves))
}

// foresee sorts objects as the sweep would once the stage has given them up.
func (v *survey) foresee(ctx context.Context, stage string, givenUp manifests.Inventory) (removal.Sorted, error) {
	remover := v.remover(stage)
	if len(givenUp) > 0 {
		remover.Records = remover.Records.Copy()
		remover.Records.Edit(stage, func(record *state.Stage) { record.Disown(givenUp) })
	}
	return remover.Sort(ctx, stage, givenUp)
}

// dropUndeclared gives up the steps that the stage no longer has.
func dropUndeclared(stage spec.Stage, record *state.Stage) {
	for _, step := range record.Steps {
		if !declares(stage, step.Name) && !leftRunning(stage, step) {
			record.DropStep(step.Name)
		}
	}
}

// sweep deals with all that the stage has dropped, now that what replaces it is ready.
func (r *stageRun) sweep(ctx context.Context) error {
	remover := r.run.survey.remover(r.Name)
	dropped := r.record().Dropped
	sorted, err := remover.Sort(ctx, r.Name, dropped)
	if err == nil && len(sorted.Doomed) > 0 {
		r.noteChanging("removing what is no longer wanted")
		err = remover.CheckMounts(ctx, sorted.Doomed)
	}
	if err == nil {
		err = remover.Remove(ctx, r.writer(), sorted, nil)
	}
	if err != nil {
		return err
	}
	for _, kept := range sorted.Spared.Where(func(entry manifests.Entry) bool { return dropped.Has(entry.Ref) }) {
		r.report(stages.Notice, kept.String()+" holds data, so it was kept: down --delete-data removes it")
	}
	if doubters := r.run.survey.doubters(r.Name); len(doubters) > 0 && len(sorted.Postponed) > 0 {
		r.report(stages.Notice, fmt.Sprintf("%s is no longer wanted here, but is left until %s can be rendered",
			sorted.Postponed[0], listOf(doubters)))
	}
	for _, step := range r.record().Steps {
		if leftRunning(r.Stage, step) {
			r.report(stages.Notice, fmt.Sprintf("its part %s is no longer in the config; it may hold data, "+
				"so it was left running until the stage is removed", step.Name))
		}
	}
	return r.run.forgetHistories(ctx, r.Name, func(step state.Step) bool {
		return r.run.goal != Rollback && !declares(r.Stage, step.Name) && !leftRunning(r.Stage, step) && !step.Open
	})
}

// forgetHistories deletes those of a stage's retired releases, and the gone steps with theirs.
func (w Writer) forgetHistories(ctx context.Context, stage string, gone func(state.Step) bool) error {
	record := w.records.Get(stage)
	for _, retired := range record.Retired {
		store, err := charts.Open(ctx, w.client, retired.Namespace, retired.Name)
		if err == nil && !w.released(retired) {
			err = store.Forget(ctx)
		}
		if err != nil {
			return err
		}
	}
	for _, step := range record.Steps {
		// Only a step that has applied objects has a namespace or a target.
		if gone(step) && (step.Namespace != "" || step.Target.Digest != "" || step.Edition > 0) {
			if err := w.historyOf(stage, step.Name).Forget(ctx); err != nil {
				return err
			}
		}
	}
	w.records.Edit(stage, func(record *state.Stage) {
		record.Retired, record.Steps = nil, slices.DeleteFunc(slices.Clone(record.Steps), gone)
	})
	return nil
}

// released reports whether a step of any stage has the release now.
func (s *Session) released(release state.Release) bool {
	return slices.ContainsFunc(s.records.All(), func(record state.Stage) bool {
		return slices.ContainsFunc(record.Steps, func(step state.Step) bool {
			return step.Release == release.Name && step.Namespace == release.Namespace
		})
	})
}
