package deploy

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/charts"
	"github.com/stackctl/stackctl/internal/cluster"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stages"
	"github.com/stackctl/stackctl/wait"
)

// Removal is what down would do.
type Removal struct {
	// Stages are in the order of removal.
	Stages []string
	// Lost lists, by stage, the data that would be deleted.
	Lost map[string][]cluster.Ref
	// Remains tells what data would be left on the nodes all the same.
	Remains []string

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
		// A stage that only waits has nothing that could break.
		runs := record.present() && len(record.owned()) > 0
		if needed := slices.DeleteFunc(node.Edges(), func(other string) bool { return !chosen[other] }); !chosen[name] && runs && len(needed) > 0 {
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
		if remains := e.stages[stage.Name].Remains; remains != "" {
			removal.Remains = append(removal.Remains, remains)
		}
		doomed, err := e.doomed(ctx, e.records.get(stage.Name), removal)
		if err == nil {
			err = e.checkFinalizers(ctx, doomed)
		}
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

// checkFinalizers refuses to start deleting what only a controller that is already removed could finish.
func (e *Engine) checkFinalizers(ctx context.Context, doomed manifests.Inventory) error {
	held, err := manifests.Existing(ctx, e.client, doomed, func(entry manifests.Entry, live metav1.Object) bool {
		return entry.Custom() && len(live.GetFinalizers()) > 0
	})
	for _, name := range e.records.names() {
		record := e.records.get(name)
		for _, entry := range held {
			if record.Removed && slices.ContainsFunc(record.Kept, func(crd manifests.Entry) bool {
				return crd.Defines != nil && crd.Defines.Kind == entry.Kind && crd.Defines.Group == entry.GVK().Group
			}) {
				return fmt.Errorf("%s has a finalizer, and its controller in stage %s is removed: run stackctl up %[2]s first", entry.Ref, name)
			}
		}
	}
	return err
}

// keysThatStay lists a stage's key Secrets if other stages remain: its rows stay in the shared database, and need those keys.
func (e *Engine) keysThatStay(stage string, removal *Removal) (keys manifests.Inventory) {
	for _, key := range e.stages[stage].KeySecrets {
		if !removal.Secrets {
			keys = append(keys, manifests.Entry{Applied: wait.Applied{Ref: cluster.Core("Secret", key.Namespace, key.Name)}})
		}
	}
	return keys
}

// doomed lists the live objects that removing a stage deletes.
func (e *Engine) doomed(ctx context.Context, record stageRecord, removal *Removal) (manifests.Inventory, error) {
	deleteData := removal.deleteData
	doomed, err := manifests.Existing(ctx, e.client, record.owned().Without(e.keysThatStay(record.Name, removal)), func(entry manifests.Entry, live metav1.Object) bool {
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
