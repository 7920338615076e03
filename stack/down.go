package stack

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/charts"
	"github.com/stackctl/stackctl/internal/removal"
	"github.com/stackctl/stackctl/internal/secrets"
	"github.com/stackctl/stackctl/internal/state"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stages"
)

// Apply removes the stages, each after those that depend on it.
func (r *Removal) Apply(ctx context.Context) error {
	w := r.writer
	if err := stages.Run(ctx, r.graph, w.schedulerOptions(), r.remove); err != nil {
		return err
	}
	// What a stage left to another that was going too is free now.
	var inUse manifests.Inventory
	for _, name := range r.Stages {
		limited, cancel := context.WithTimeoutCause(ctx, w.timeoutOf(name), stages.ErrTimeout)
		err := r.removeRest(limited, name, w.writerFor(w.noticesOf(name), true))
		cancel()
		if err != nil {
			return stageError(name, err)
		}
		record := w.records.Get(name)
		inUse = inUse.With(r.candidates(name).Where(func(entry manifests.Entry) bool {
			return !slices.Contains(record.Keys, entry.Ref) && !slices.Contains(record.Made, entry.Ref)
		}))
	}
	r.note("These stay, since another stage wants or uses them, or they hold what is someone else's:", inUse)
	if !r.Secrets {
		return nil
	}
	return r.forgetCloud(ctx)
}

func (r *Removal) remove(ctx context.Context, task *stages.Task) error {
	w, name := r.writer, task.Name
	if w.records.Get(name).Phase == state.Removed && r.remover.Reach == removal.NoData {
		return nil
	}
	task.Report(stages.Applying, "removing")
	w.closeSteps(ctx, task)
	err := w.records.Update(ctx, name, func(record *state.Stage) {
		if record.Phase.Present() {
			record.Unsettle()
		}
		for _, step := range record.Steps {
			record.DropStep(step.Name)
		}
	})
	if err != nil {
		return err
	}
	sorted, err := r.remover.Sort(ctx, name, r.candidates(name))
	if err != nil {
		return err
	}
	before, after, err := r.deleteHooks(ctx, name, sorted)
	if err != nil {
		return err
	}
	// With its history gone first, a release that a kill leaves half removed is installed anew, hooks and all.
	before = append(before, func(ctx context.Context, _ manifests.Writer) error {
		return w.forgetHistories(ctx, name, func(state.Step) bool { return true })
	})
	writer := w.writerFor(task.Report, true)
	if err := r.remover.Remove(ctx, writer, sorted, inTurn(before)); err != nil {
		return err
	}
	if err := inTurn(after)(ctx, writer); err != nil {
		return err
	}
	w.records.Edit(name, r.noteRemoved)
	if err := r.removeRest(ctx, name, writer); err != nil {
		return err
	}
	return w.records.Save(ctx, name)
}

func inTurn(steps []manifests.Finish) manifests.Finish {
	return func(ctx context.Context, writer manifests.Writer) error {
		for _, step := range steps {
			if err := step(ctx, writer); err != nil {
				return err
			}
		}
		return nil
	}
}

// wipes reports whether the removal takes all of a stage's data: not if its rows stay in the shared database.
func (r *Removal) wipes(record state.Stage) bool {
	return r.remover.Reach == removal.AllData || r.remover.Reach == removal.StageData && len(record.Keys) == 0
}

// deleteHooks are run only where all that they might wipe may go: Keystone's takes the stored credentials.
func (r *Removal) deleteHooks(
	ctx context.Context, name string, sorted removal.Sorted,
) (before, after []manifests.Finish, err error) {
	record := r.writer.records.Get(name)
	if !r.wipes(record) || sorted.Shared {
		return nil, nil, nil
	}
	for _, release := range slices.Backward(record.Retired) {
		store, err := charts.Open(ctx, r.writer.client, release.Namespace, release.Name)
		if err != nil {
			return nil, nil, err
		}
		pre, post, err := store.DeleteHooks(ctx)
		if err != nil {
			return nil, nil, err
		}
		before, after = append(before, pre), append(after, post)
	}
	return before, after, nil
}

func (r *Removal) noteRemoved(record *state.Stage) {
	removed := state.Stage{
		Name: record.Name, Phase: state.Removed, Described: true,
		Needs: record.Needs, Uses: record.Uses, Dropped: record.Dropped, Kept: record.Kept,
	}
	if !r.wipes(*record) {
		removed.RestsOn, removed.Remains, removed.Secrets = record.RestsOn, record.Remains, record.Secrets
		removed.Made, removed.Keys, removed.FilledKeys = record.Made, record.Keys, record.FilledKeys
	}
	*record = removed
}

// removeRest has another go at what was in use, such as a namespace by the stage's own objects.
// A stage whose data is gone leaves no record.
func (r *Removal) removeRest(ctx context.Context, name string, writer manifests.Writer) error {
	records, candidates := r.writer.records, r.candidates(name)
	if records.Get(name).Phase == state.Absent {
		return nil
	}
	sorted, err := r.remover.Sort(ctx, name, candidates)
	if err == nil {
		err = r.remover.Remove(ctx, writer, sorted, nil)
	}
	switch {
	case err != nil:
		return err
	case r.remover.Reach > removal.NoData && records.Get(name).Empty():
		return records.Forget(ctx, name)
	case len(r.candidates(name)) < len(candidates):
		return records.Save(ctx, name)
	}
	return nil
}

// closeSteps undoes what a killed run left open, before the record of it goes. A failure must not stop the removal.
func (w Writer) closeSteps(ctx context.Context, task *stages.Task) {
	ctx, cancel := context.WithTimeout(ctx, tidyLimit)
	defer cancel()
	env, _ := w.env(task.Name, task.Report)
	for _, step := range w.stages[task.Name].Steps {
		if step.After == nil || !w.records.Get(task.Name).Step(step.Name).Open {
			continue
		}
		if err := step.After(ctx, env); err != nil {
			task.Report(stages.Notice, "what an unfinished run changed for "+step.Name+" could not be undone: "+err.Error())
		}
	}
}

// forgetCloud deletes the cloud's record last: while that exists, another down finds something to do.
// Then it lists the Secrets that are left, so that no password stays unnoticed.
func (r *Removal) forgetCloud(ctx context.Context) error {
	w := r.writer
	for _, record := range w.records.All() {
		if err := w.records.Forget(ctx, record.Name); err != nil {
			return err
		}
	}
	if err := w.client.Delete(ctx, kube.Core("Secret", kube.Namespace, secrets.SecretName), ""); err != nil {
		return err
	}
	if err := w.cloud.Become(ctx, w.client, state.Cloud{}); err != nil {
		return err
	}
	w.client.Refresh()
	left, err := manifests.Find(ctx, w.client, func(secret metav1.Object) bool {
		return r.remover.Namespaces[secret.GetNamespace()]
	}, kube.Core("Secret", "", ""))
	r.note("These Secrets belong to no stage, so they stay:", left)
	return err
}
