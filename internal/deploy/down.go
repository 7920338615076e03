package deploy

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/charts"
	"github.com/stackctl/stackctl/internal/secrets"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stages"
	"github.com/stackctl/stackctl/wait"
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
		if err := e.client.Delete(ctx, kube.Core("Secret", kube.Namespace, name), ""); err != nil {
			return err
		}
	}
	return e.noteForeignSecrets(ctx, removal)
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
		record, err = e.recordRemoval(ctx, record, doomed, removal)
	}
	if err != nil {
		return err
	}
	writer := e.writer(task, e.awaitFor(task, true))
	if err := writer.Await(ctx, clearances(record, doomed)); err != nil {
		return err
	}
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
	if err := e.deleteInOrder(ctx, task, writer, doomed); err != nil {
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
	return e.records.save(ctx, stageRecord{
		Name: record.Name, Needs: record.Needs, Uses: record.Uses, RestsOn: record.RestsOn,
		Removed: true, Kept: kept, Made: record.Made,
	})
}

// recordRemoval notes the data and the workloads while their owners still lead to them, so that a kill loses none.
func (e *Engine) recordRemoval(
	ctx context.Context, record stageRecord, doomed manifests.Inventory, removal *Removal,
) (stageRecord, error) {
	findData := e.spareData
	if removal.deleteData {
		findData = e.dataBehind
	}
	behind, err := findData(ctx, doomed)
	if err != nil {
		return record, err
	}
	issued, err := e.issuedFor(ctx, doomed, removal)
	if err != nil {
		return record, err
	}
	record.Ready, record.Made = false, e.made(record)
	for _, data := range []manifests.Inventory{behind, issued} {
		record.Kept = slices.Concat(record.Kept, data.Without(record.owned()))
	}
	for _, entry := range doomed {
		if manifests.Workload(entry.Ref) && !slices.Contains(record.Leaving, entry.Ref) {
			record.Leaving = append(slices.Clip(record.Leaving), entry.Ref)
		}
	}
	return record, e.records.save(ctx, record)
}

// clearances are the gates before a stage's first deletion: the pods of the workloads that a stopped
// removal deleted have ended, and no volume depends on a driver that is about to go.
func clearances(record stageRecord, doomed manifests.Inventory) (gates []wait.Gate) {
	for _, workload := range record.Leaving {
		if !slices.ContainsFunc(doomed, sameObject(workload)) {
			gates = append(gates, wait.Vacated(workload))
		}
	}
	for _, entry := range doomed {
		if entry.Is("CSIDriver") {
			gates = append(gates, wait.Detached(entry.Ref))
		}
	}
	return gates
}

// deleteInOrder deletes the data last, once nothing runs that could use it, make it again or hold it.
func (e *Engine) deleteInOrder(
	ctx context.Context, task *stages.Task, writer manifests.Writer, doomed manifests.Inventory,
) error {
	released, err := e.volumesReleased(ctx, doomed)
	if err != nil {
		return err
	}
	rest := slices.DeleteFunc(slices.Clone(doomed), isData)
	if err := writer.Remove(ctx, rest); err != nil {
		return err
	}
	if err := e.releaseSecrets(ctx, task, doomed); err != nil {
		return err
	}
	if err := writer.Remove(ctx, doomed.Without(rest)); err != nil {
		return err
	}
	return writer.Await(ctx, released)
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
