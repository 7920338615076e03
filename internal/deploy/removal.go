package deploy

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/charts"
	"github.com/stackctl/stackctl/internal/rook"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stages"
)

// Removal is what down would do.
type Removal struct {
	// Stages are in the order of removal.
	Stages []string
	// Lost lists, by stage, the data that would be deleted.
	Lost map[string][]kube.Ref
	// Remains tells what data would be left all the same. Down adds what it finds afterwards.
	Remains []string

	// Secrets says that the stored secrets would be deleted too, since no stage would be left.
	Secrets bool

	graph      *stages.Graph
	deleteData bool
	// namespaces are those that stages are installed in, but not the cluster's own.
	namespaces map[string]bool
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
	graph, err := e.removalGraph(nodes)
	if err != nil {
		return nil, err
	}
	removal := &Removal{
		graph: graph.Only(chosen).Reversed(), deleteData: deleteData, namespaces: e.stageNamespaces(),
		Lost: map[string][]kube.Ref{},
	}
	for _, stage := range removal.graph.Stages() {
		removal.Stages = append(removal.Stages, stage.Name)
	}
	removal.Secrets = deleteData && len(removal.Stages) == len(recorded)
	return removal, e.foresee(ctx, removal)
}

// removalGraph puts each stage on top of those that it manages, unless they depend on it themselves.
func (e *Engine) removalGraph(nodes []stages.Stage) (*stages.Graph, error) {
	graph, err := stages.New(nodes)
	for i, node := range nodes {
		for _, managed := range e.stages[node.Name].Manages {
			if err == nil && graph.Has(managed) && !graph.Reach(stages.Stage.Edges, managed)[node.Name] {
				nodes[i].Needs = append(nodes[i].Needs, managed)
				graph, err = stages.New(nodes)
			}
		}
	}
	return graph, err
}

// foresee lists what a removal would destroy and leave, and refuses one that could not finish.
func (e *Engine) foresee(ctx context.Context, removal *Removal) error {
	var all, keys manifests.Inventory
	byStage := map[string]manifests.Inventory{}
	for _, name := range removal.Stages {
		record := e.records.get(name)
		if record.Removed && !removal.deleteData {
			continue
		}
		doomed, err := e.doomed(ctx, record, removal)
		if err != nil {
			return err
		}
		byStage[name], doomed = doomed, doomed.Without(all)
		all = append(all, doomed...)
		if !removal.deleteData {
			continue
		}
		for _, entry := range doomed {
			if isData(entry) || entry.Custom() {
				removal.Lost[name] = append(removal.Lost[name], entry.Ref)
			}
		}
		if remains := e.stages[name].Remains; remains != "" {
			removal.Remains = append(removal.Remains, remains)
		}
		keys = append(keys, e.keysThatStay(name, removal)...)
	}
	if err := e.checkMounts(ctx, all); err != nil || !removal.deleteData {
		return err
	}
	if err := e.checkFinalizers(ctx, all); err != nil {
		return err
	}
	if err := e.checkCredentials(ctx, removal, byStage); err != nil {
		return err
	}
	var refs []kube.Ref
	for _, entry := range all {
		refs = append(refs, entry.Ref)
	}
	if err := rook.CheckDeletion(ctx, e.client, refs); err != nil {
		return err
	}
	return e.noteKeys(ctx, removal, keys.Without(all))
}

// keysThatStay lists a stage's key Secrets if other stages remain: its rows stay in the shared database, and need those keys.
func (e *Engine) keysThatStay(stage string, removal *Removal) (keys manifests.Inventory) {
	for _, key := range e.stages[stage].KeySecrets {
		if !removal.Secrets {
			keys = append(keys, named(kube.Core("Secret", key.Namespace, key.Name)))
		}
	}
	return keys
}

// doomed lists the live objects that removing a stage deletes.
func (e *Engine) doomed(ctx context.Context, record stageRecord, removal *Removal) (manifests.Inventory, error) {
	deleteData, owned := removal.deleteData, record.owned()
	for _, ref := range e.made(record) {
		if deleteData && !slices.ContainsFunc(owned, sameObject(ref)) {
			owned = append(owned, named(ref))
		}
	}
	owned = owned.Without(e.keysThatStay(record.Name, removal))
	doomed, err := manifests.Existing(ctx, e.client, owned, func(entry manifests.Entry, live metav1.Object) bool {
		shared := func(other manifests.Entry) bool {
			return sameObject(entry.Ref)(other) || entry.Is("Namespace") && other.Namespace == entry.Name
		}
		// An operator that has taken an object over lets it go only with its owner, as Rook does its list of monitors.
		takenOver := metav1.GetControllerOf(live) != nil && len(live.GetFinalizers()) > 0
		stays := isData(entry) || charts.AsksToBeKept(live.GetAnnotations()) || takenOver
		return (deleteData || !stays) && e.records.ownerOf(shared, record.Name, "") == ""
	})
	if err != nil {
		return nil, err
	}
	instances, err := e.instancesOf(ctx, doomed)
	if err == nil {
		doomed, err = e.withOperated(ctx, append(doomed, instances.Without(doomed)...))
	}
	if err != nil || !deleteData {
		return doomed, err
	}
	data, err := e.dataBehind(ctx, doomed)
	if err != nil {
		return nil, err
	}
	doomed = append(doomed, data.Without(doomed)...)
	issued, err := e.issuedFor(ctx, doomed, removal)
	return append(doomed, issued.Without(doomed)...), err
}
