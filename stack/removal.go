package stack

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/internal/removal"
	"github.com/stackctl/stackctl/internal/rook"
	"github.com/stackctl/stackctl/internal/state"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stages"
)

// Removal is what down would do.
type Removal struct {
	// Stages are in the order of removal.
	Stages []string
	// Others are the stages outside the config, which stay.
	Others []Report
	// Lost lists, by stage, the data that would be deleted.
	Lost map[string][]kube.Ref
	// Remains tells what data would be left all the same. Apply adds what it finds afterwards.
	Remains []string
	// Secrets says that the stored secrets would be deleted too, since no stage would be left.
	Secrets bool

	writer  Writer
	graph   *stages.Graph
	remover removal.Remover
}

// PrepareRemoval plans to remove the named stages, or else the config's. All that it knows of them is from their
// records. It writes nothing, and refuses a removal that would take a stage from under another or could not finish.
func (w Writer) PrepareRemoval(ctx context.Context, names []string, deleteData bool) (*Removal, error) {
	known := w.Names()
	for _, record := range w.records.All() {
		known = append(known, record.Name)
	}
	if err := checkNames(names, known); err != nil {
		return nil, err
	}
	going := setOf(names)
	if len(names) == 0 {
		going = setOf(w.Names())
	}
	graph, err := w.removalGraph(going)
	if err != nil {
		return nil, err
	}
	r := &Removal{writer: w, graph: graph, Lost: map[string][]kube.Ref{}}
	for _, stage := range graph.Stages() {
		r.Stages = append(r.Stages, stage.Name)
	}
	staying, err := w.staying(ctx, going)
	if err != nil {
		return nil, err
	}
	for _, record := range staying {
		if len(names) == 0 && (record.Phase.Present() || deleteData) {
			r.Others = append(r.Others, orphanReport(record))
		}
	}
	if r.remover, err = w.removerFor(ctx, going); err != nil {
		return nil, err
	}
	// An imported cloud may run services that no stage has taken over yet.
	r.Secrets = deleteData && len(staying) == 0 && (len(names) == 0 || !w.cloud.Imported)
	if r.Secrets {
		r.remover.Reach = removal.AllData
	} else if deleteData {
		r.remover.Reach = removal.StageData
	}
	return r, r.foresee(ctx)
}

func (w Writer) removerFor(ctx context.Context, going map[string]bool) (removal.Remover, error) {
	survey := w.newSurvey()
	survey.add(ctx, slices.DeleteFunc(w.Names(), func(name string) bool { return going[name] || builtIn(name) }), Up)
	remover := removal.Remover{
		Cluster: w.client, Records: w.records, Going: going, Namespaces: map[string]bool{},
		Wanted: func(ref kube.Ref) bool { return survey.wishedBy(func(string) bool { return true }, ref) },
	}
	for _, record := range w.records.All() {
		for _, namespace := range namespacesOf(record.Listed()) {
			// The cluster's own are shared among all its users.
			remover.Namespaces[namespace] = namespace != metav1.NamespaceSystem && namespace != metav1.NamespaceDefault
		}
		remover.AfterRemoval = remover.AfterRemoval || record.Phase == state.Removed && !record.Empty()
		for _, other := range survey.doubters(record.Name) {
			chart := w.Config.Stages[other].Chart
			if local := chart == nil || chart.Path != ""; local && going[record.Name] && record.Phase.Present() {
				return remover, fmt.Errorf("%s may want objects of %s, but cannot be rendered: mend it, turn it off or "+
					"name it too: %w", other, record.Name, survey.failures[other])
			}
		}
	}
	return remover, nil
}

// staying lists the records that would be left, but for those whose objects are all gone or taken over.
func (s *Session) staying(ctx context.Context, going map[string]bool) (staying []state.Stage, err error) {
	var taken manifests.Inventory
	for name := range going {
		taken = append(taken, s.records.Get(name).Applied()...)
	}
	for _, record := range s.records.All() {
		stays := record.Phase.Present() || len(record.Keys)+len(record.Secrets) > 0
		for _, entry := range record.Listed().Without(taken) {
			if stays || going[record.Name] {
				break
			}
			live, err := s.client.View().Object(ctx, entry.Ref)
			if err != nil && !kube.WebhookDown(err) {
				return nil, err
			}
			stays = live != nil || err != nil
		}
		if stays && !going[record.Name] {
			staying = append(staying, record)
		}
	}
	return staying, nil
}

// removalGraph puts each stage on top of those that it manages, unless they depend on it themselves.
func (s *Session) removalGraph(going map[string]bool) (*stages.Graph, error) {
	records := s.records.All()
	unrecorded := func(name string) bool { return s.records.Get(name).Phase == state.Absent }
	vertices := make([]stages.Stage, len(records))
	for i, record := range records {
		vertices[i] = stages.Stage{
			Name: record.Name, Timeout: s.timeoutOf(record.Name),
			Needs: slices.DeleteFunc(slices.Clone(record.Needs), unrecorded),
			Uses:  slices.DeleteFunc(slices.Clone(record.Uses), unrecorded),
		}
		// A stage that only waits has nothing that could break, and neither has one whose need is removed already.
		runs := record.Phase.Present() && len(record.Listed()) > 0
		needed := slices.DeleteFunc(vertices[i].Edges(), func(other string) bool {
			return !going[other] || s.records.Get(other).Empty()
		})
		if !going[record.Name] && runs && len(needed) > 0 {
			return nil, fmt.Errorf("%s is still needed by %s: name both, or remove %[2]s first", listOf(needed), record.Name)
		}
	}
	graph, err := stages.New(vertices)
	for i, record := range records {
		for _, managed := range record.Manages {
			if err == nil && graph.Has(managed) && !graph.Reach(stages.Stage.Edges, managed)[record.Name] {
				vertices[i].Needs = append(vertices[i].Needs, managed)
				graph, err = stages.New(vertices)
			}
		}
	}
	if err != nil {
		return nil, err
	}
	return graph.Only(going).Reversed(), nil
}

// candidates lists all of a stage that the removal decides on.
func (r *Removal) candidates(name string) manifests.Inventory {
	record := r.writer.records.Get(name)
	if r.remover.Reach == removal.NoData {
		return record.Applied().With(record.Dropped)
	}
	var made manifests.Inventory
	for _, ref := range record.Made {
		made = append(made, manifests.Named(ref))
	}
	return record.Listed().With(made)
}

// foresee lists what the removal would destroy and leave, and refuses one that could not finish.
func (r *Removal) foresee(ctx context.Context) error {
	remover := r.remover
	remover.Foreseeing = true
	var all, keys manifests.Inventory
	byStage := map[string]manifests.Inventory{}
	for _, name := range r.Stages {
		record := r.writer.records.Get(name)
		sorted, err := remover.Sort(ctx, name, r.candidates(name))
		if kube.WebhookDown(err) {
			return fmt.Errorf("the data of %s cannot be read without a webhook: run stackctl up %[1]s first: %w", name, err)
		} else if err != nil {
			return err
		}
		if err := remover.CheckConversions(ctx, name, sorted.Doomed); err != nil {
			return err
		}
		if lost := sorted.Lost().Without(all); remover.Reach > removal.NoData && len(lost) > 0 {
			r.Lost[name] = lost.Refs()
		}
		if remover.Reach > removal.NoData && record.Remains != "" {
			r.Remains = append(r.Remains, record.Remains)
		}
		byStage[name], all = sorted.Doomed, all.With(sorted.Doomed)
		isKey := func(entry manifests.Entry) bool { return slices.Contains(record.Keys, entry.Ref) }
		keys = keys.With(sorted.Spared.Where(isKey))
	}
	if err := remover.CheckMounts(ctx, all); err != nil || remover.Reach == removal.NoData {
		return err
	}
	r.note("These keys stay, with the stored passwords, until the last stage's data is deleted:", keys)
	if err := remover.CheckFinalizers(ctx, all); err != nil {
		return err
	}
	if err := remover.CheckCredentials(ctx, r.graph, byStage); err != nil {
		return err
	}
	return rook.CheckDeletion(ctx, r.writer.client, all.Refs())
}

func (r *Removal) note(heading string, entries manifests.Inventory) {
	if len(entries) == 0 {
		return
	}
	for _, entry := range entries {
		heading += "\n  " + entry.String()
	}
	r.Remains = append(r.Remains, heading)
}
