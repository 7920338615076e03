package deploy

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/charts"
	"github.com/stackctl/stackctl/internal/cluster"
	"github.com/stackctl/stackctl/internal/secrets"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stages"
)

// Removal is what down would do.
type Removal struct {
	// Stages are in the order of removal.
	Stages []string
	// Lost lists, by stage, the data that would be deleted.
	Lost map[string][]cluster.Ref

	// Secrets says that the stored secrets would be deleted too, since no stage would be left.
	Secrets bool

	graph      *stages.Graph
	deleteData bool
}

func isData(entry manifests.Entry) bool { return manifests.HoldsData(entry.Ref) || entry.Is("Secret") }

// PlanRemoval chooses the named stages, or all, from the cluster's records rather than the config.
// It refuses to take a stage from under another.
func (e *Engine) PlanRemoval(ctx context.Context, names []string, deleteData bool) (*Removal, error) {
	recorded := e.records.names()
	if err := e.checkNames(names, slices.Concat(recorded, e.Names())); err != nil {
		return nil, err
	}
	if len(names) == 0 {
		names = recorded
	}
	chosen, known := setOf(names), setOf(recorded)
	unknown := func(name string) bool { return !known[name] }
	var nodes []stages.Stage
	for _, name := range recorded {
		record := e.records.get(name)
		node := stages.Stage{
			Name: name, Timeout: cmp.Or(e.Config.Stages[name].Timeout, e.Timeout, DefaultTimeout),
			Needs: slices.DeleteFunc(slices.Clone(record.Needs), unknown), Uses: slices.DeleteFunc(slices.Clone(record.Uses), unknown),
		}
		if needed := slices.DeleteFunc(node.Edges(), func(other string) bool { return !chosen[other] }); !chosen[name] && record.present() && len(needed) > 0 {
			return nil, fmt.Errorf("%s is still needed by %s: name both, or remove %[2]s first", listOf(needed), name)
		}
		nodes = append(nodes, node)
	}
	graph, err := stages.New(nodes)
	if err != nil {
		return nil, err
	}
	removal := &Removal{graph: graph.Only(chosen).Reversed(), deleteData: deleteData, Lost: map[string][]cluster.Ref{}}
	removal.Secrets = deleteData && len(removal.graph.Stages()) == len(recorded)
	for _, stage := range removal.graph.Stages() {
		removal.Stages = append(removal.Stages, stage.Name)
		if !deleteData {
			continue
		}
		doomed, err := e.doomed(ctx, e.records.get(stage.Name), true)
		if err != nil {
			return nil, err
		}
		for _, entry := range doomed {
			if isData(entry) || entry.Custom() {
				removal.Lost[stage.Name] = append(removal.Lost[stage.Name], entry.Ref)
			}
		}
	}
	return removal, nil
}

// doomed lists the live objects that removing a stage deletes.
func (e *Engine) doomed(ctx context.Context, record stageRecord, deleteData bool) (manifests.Inventory, error) {
	doomed, err := manifests.Existing(ctx, e.client, record.owned(), func(entry manifests.Entry, live metav1.Object) bool {
		shared := func(other manifests.Entry) bool {
			return sameObject(entry.Ref)(other) || entry.Is("Namespace") && other.Namespace == entry.Name
		}
		return (deleteData || !isData(entry) && !charts.AsksToBeKept(live.GetAnnotations())) && e.records.ownerOf(shared, record.Name, "") == ""
	})
	if err != nil || !deleteData {
		return doomed, err
	}
	instances, err := e.instancesOf(ctx, doomed)
	if err != nil {
		return nil, err
	}
	doomed = append(doomed, instances.Without(doomed)...)
	data, err := e.dataBehind(ctx, doomed)
	return append(doomed, data.Without(doomed)...), err
}

// Down removes stages, each after those that depend on it.
func (e *Engine) Down(ctx context.Context, removal *Removal) error {
	err := stages.Run(ctx, removal.graph, e.runOptions(), func(ctx context.Context, task *stages.Task) error {
		return e.remove(ctx, task, removal.deleteData)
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

func (e *Engine) remove(ctx context.Context, task *stages.Task, deleteData bool) error {
	record := e.records.get(task.Name)
	if record.Removed && !deleteData {
		return nil
	}
	task.Report(stages.Applying, "removing")
	e.closeSteps(ctx, task, record)
	doomed, err := e.doomed(ctx, record, deleteData)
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
	if deleteData {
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
	if err := writer.Remove(ctx, doomed); err != nil {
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
	if deleteData {
		return e.records.forget(ctx, record.Name)
	}
	kept, err := manifests.Existing(ctx, e.client, record.owned().Without(doomed), func(manifests.Entry, metav1.Object) bool { return true })
	if err != nil {
		return err
	}
	return e.records.save(ctx, stageRecord{Name: record.Name, Needs: record.Needs, Uses: record.Uses, Removed: true, Kept: kept})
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
