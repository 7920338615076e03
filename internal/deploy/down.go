package deploy

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/charts"
	"github.com/stackctl/stackctl/internal/cluster"
	"github.com/stackctl/stackctl/internal/secrets"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stages"
)

// Down removes stages, each after those that depend on it.
func (e *Engine) Down(ctx context.Context, removal *Removal) error {
	err := stages.Run(ctx, removal.graph, e.runOptions(), func(ctx context.Context, task *stages.Task) error {
		return e.remove(ctx, task, removal)
	})
	if err != nil || !removal.Secrets {
		return err
	}
	// The cloud's record goes last: while it exists, another down finds something to do.
	for _, name := range []string{secrets.SecretName, cloudRecordName} {
		if err := e.client.Delete(ctx, cluster.Core("Secret", cluster.Namespace, name), ""); err != nil {
			return err
		}
	}
	return nil
}

func (e *Engine) remove(ctx context.Context, task *stages.Task, removal *Removal) error {
	record, deleteData := e.records.get(task.Name), removal.deleteData
	if record.Removed && !deleteData {
		return nil
	}
	task.Report(stages.Applying, "removing")
	e.closeSteps(ctx, task, record)
	doomed, err := e.doomed(ctx, record, removal)
	if err == nil {
		doomed, err = e.withOperated(ctx, doomed)
	}
	if err != nil {
		return err
	}
	var behind manifests.Inventory
	if deleteData {
		behind, err = e.dataBehind(ctx, doomed)
	} else {
		behind, err = e.spareData(ctx, doomed)
	}
	if err != nil {
		return err
	}
	// The data is recorded while its owners still lead to it, so that a kill leaves none unaccounted for.
	record.Ready, record.Kept = false, slices.Concat(record.Kept, behind.Without(record.owned()))
	if err := e.records.save(ctx, record); err != nil {
		return err
	}
	writer := e.writer(task, e.awaitFor(task, false))
	var afterwards []charts.Hook
	keysStay := len(e.keysThatStay(record.Name, removal)) > 0
	if deleteData && !keysStay {
		// Delete hooks run only where data may go: Keystone's wipes the stored credentials.
		err := e.eachRelease(ctx, record, func(store charts.Store) error {
			before, after, err := store.DeleteHooks(ctx)
			if afterwards = append(afterwards, after...); err != nil {
				return err
			}
			return charts.RunAndRemove(ctx, writer, before)
		})
		if err != nil {
			return err
		}
	}
	// With its history gone first, a release that a kill leaves half removed is installed anew, hooks and all.
	if err := e.eachRelease(ctx, record, func(store charts.Store) error { return store.Forget(ctx) }); err != nil {
		return err
	}
	released, err := e.volumesReleased(ctx, doomed)
	if err == nil {
		err = writer.Remove(ctx, doomed)
	}
	if err == nil {
		err = writer.Await(ctx, released)
	}
	if err != nil {
		return err
	}
	if err := charts.RunAndRemove(ctx, writer, afterwards); err != nil {
		return err
	}
	for _, step := range record.Steps {
		if step.Release == "" && len(step.Inventory) > 0 {
			if err := e.client.Delete(ctx, historyRef(record.Name, step.Name), ""); err != nil {
				return err
			}
		}
	}
	if deleteData && !keysStay {
		return e.records.forget(ctx, record.Name)
	}
	kept, err := manifests.Existing(ctx, e.client, record.owned().Without(doomed), func(manifests.Entry, metav1.Object) bool { return true })
	if err != nil {
		return err
	}
	return e.records.save(ctx, stageRecord{Name: record.Name, Needs: record.Needs, Uses: record.Uses, RestsOn: record.RestsOn, Removed: true, Kept: kept})
}

// closeSteps undoes what a killed run left open, before the record of it goes. A failure must not stop the removal.
func (e *Engine) closeSteps(ctx context.Context, task *stages.Task, record stageRecord) {
	ctx, cancel := context.WithTimeout(ctx, tidyLimit)
	defer cancel()
	env, _ := e.env(task.Name, task.Report)
	for _, step := range e.stages[task.Name].Steps {
		if step.After != nil && record.step(step.Name).Open {
			if err := step.After(ctx, env); err != nil {
				task.Report(stages.Notice, "what an unfinished run changed for "+step.Name+" could not be undone: "+err.Error())
			}
		}
	}
}

func (e *Engine) eachRelease(ctx context.Context, record stageRecord, do func(charts.Store) error) error {
	for _, step := range slices.Backward(record.Steps) {
		if step.Release == "" {
			continue
		}
		store, err := e.storeOf(ctx, step.Namespace, step.Release)
		if err == nil {
			err = do(store)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
