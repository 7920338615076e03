package stack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/stackctl/stackctl/internal/removal"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stack/spec"
)

// survey is what the config's stages want, found before any of them writes. It is not changed afterwards.
type survey struct {
	session *Session
	// steps are those that could be built, by stage and name, for the run to use.
	steps map[string]map[string]*objectStep
	// byStage has the stages all of whose wishes are known.
	byStage map[string]manifests.Inventory
	wishes  map[kube.Key][]wish
	// failures say why stages could not be rendered yet. Each meets its error again in its turn, if that still holds.
	failures map[string]error
}

// wish is an object that a stage wants.
type wish struct {
	manifests.Entry
	stage string
	// object is nil if the wish was read from a record. It may be read only until the run begins.
	object manifests.Object
	set    *appsv1.StatefulSet
}

func (s *Session) newSurvey() *survey {
	return &survey{
		session: s, steps: map[string]map[string]*objectStep{},
		byStage: map[string]manifests.Inventory{}, wishes: map[kube.Key][]wish{}, failures: map[string]error{},
	}
}

// surveyFor looks at the named stages and the user's own. The catalogue's stages never want each other's objects,
// so where nothing else could, those that are not installed are left for the run to render while it waits.
func (s *Session) surveyFor(ctx context.Context, names []string, goal Goal) *survey {
	if goal == Rollback {
		// Its own steps come from their histories. The config's are only asked what they want.
		goal = Up
	}
	v, chosen := s.newSurvey(), setOf(names)
	var first, fresh []string
	for _, name := range s.Names() {
		switch {
		case s.stages[name].Own || chosen[name] && s.records.Get(name).Phase.Present():
			first = append(first, name)
		case chosen[name]:
			fresh = append(fresh, name)
		}
	}
	v.add(ctx, first, goal)
	if slices.ContainsFunc(first, func(name string) bool { return s.stages[name].Own || len(v.givenUp(name)) > 0 }) {
		v.add(ctx, fresh, goal)
	}
	return v
}

func (v *survey) add(ctx context.Context, names []string, goal Goal) {
	findings := make([]finding, len(names))
	var looking sync.WaitGroup
	for i, name := range names {
		looking.Go(func() { findings[i] = v.look(ctx, v.session.stages[name], goal) })
	}
	looking.Wait()
	for i, name := range names {
		var entries manifests.Inventory
		for _, wish := range findings[i].wishes {
			v.wishes[wish.Key()], entries = append(v.wishes[wish.Key()], wish), append(entries, wish.Entry)
		}
		v.steps[name] = findings[i].steps
		if findings[i].failure == nil {
			v.byStage[name] = entries
		} else {
			v.failures[name] = findings[i].failure
		}
	}
}

type finding struct {
	steps   map[string]*objectStep
	wishes  []wish
	failure error
}

func (v *survey) look(ctx context.Context, stage spec.Stage, goal Goal) finding {
	found := finding{steps: map[string]*objectStep{}}
	for _, declared := range stage.Steps {
		if !declared.Applies() {
			continue
		}
		step, err := v.session.build(ctx, stage, declared, goal)
		var wishes []wish
		if err == nil {
			wishes, err = step.wishes(ctx)
		}
		if err != nil {
			found.failure = cmp.Or(found.failure, err)
			continue
		}
		found.steps[declared.Name], found.wishes = step, append(found.wishes, wishes...)
	}
	return found
}

func (o *objectStep) wishes(ctx context.Context) (wishes []wish, err error) {
	add := func(entry manifests.Entry, object manifests.Object) {
		wished := wish{Entry: entry, stage: o.stage.Name, object: object}
		if object != nil && entry.Is("StatefulSet") {
			// What does not fit the type is the server's to refuse.
			wished.set = &appsv1.StatefulSet{}
			_ = runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, wished.set)
		}
		wishes = append(wishes, wished)
	}
	// A user's stage is always rendered, as its objects may be compared with those of another.
	if same, err := o.unchanged(ctx); err != nil {
		return nil, err
	} else if same && !o.stage.Own {
		for _, entry := range o.recorded().Inventory {
			add(entry, nil)
		}
		return wishes, nil
	}
	content, err := o.render(ctx)
	if err != nil {
		return nil, err
	}
	all, namespace := slices.Concat(content.Objects, content.Hooks), cmp.Or(o.Namespace(), metav1.NamespaceDefault)
	if _, err := manifests.Place(ctx, o.session.client, all, manifests.DefinedBy(all), namespace); err != nil {
		return nil, err
	}
	objects := manifests.LastOfEach(content.Objects)
	entries, err := manifests.Describe(objects)
	for i, entry := range entries {
		add(entry, objects[i])
	}
	for _, hook := range content.Hooks {
		entry := manifests.Named(kube.RefOf(hook))
		entry.Hook = true
		add(entry, nil)
	}
	return wishes, err
}

// givenUp lists what a stage has applied or dropped, and is known not to want.
func (v *survey) givenUp(name string) manifests.Inventory {
	wanted, known := v.byStage[name]
	if !known {
		return nil
	}
	record := v.session.records.Get(name)
	left := record.Dropped
	for _, step := range record.Steps {
		if !leftRunning(v.session.stages[name], step) {
			left = left.With(step.Inventory)
		}
	}
	return left.Without(wanted)
}

// wishedBy reports whether a stage that matches wants an object, or a StatefulSet that claims it.
func (v *survey) wishedBy(matches func(stage string) bool, ref kube.Ref) bool {
	if slices.ContainsFunc(v.wishes[ref.Key()], func(w wish) bool { return matches(w.stage) }) {
		return true
	}
	if !ref.Is("PersistentVolumeClaim") {
		return false
	}
	for _, wishes := range v.wishes {
		if slices.ContainsFunc(wishes, func(w wish) bool { return matches(w.stage) && w.claims(ref) }) {
			return true
		}
	}
	return false
}

func (w wish) claims(claim kube.Ref) bool {
	return w.set != nil && removal.IsClaimOf(w.set, claim.Namespace, claim.Name)
}

// doubters are the user's stages that may want what another of theirs gives up, as its file may have moved to them.
func (v *survey) doubters(stage string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(v.failures)), func(other string) bool {
		return other == stage || builtIn(stage) || builtIn(other) || errors.Is(v.failures[other], manifests.ErrEmpty)
	})
}

// remover is for what a stage gives up while it stays.
func (v *survey) remover(stage string) removal.Remover {
	doubted, another := len(v.doubters(stage)) > 0, func(other string) bool { return other != stage }
	return removal.Remover{
		Cluster: v.session.client, Records: v.session.records,
		Wanted: func(ref kube.Ref) bool { return doubted || v.wishedBy(another, ref) },
	}
}

// holders lists the other stages whose records have an object that a stage wants.
func (v *survey) holders(stage string, wanted manifests.Entry) (holders []manifests.Holder) {
	for _, record := range v.session.records.All() {
		entry, listed := record.Find(wanted.Ref)
		if !listed || record.Name == stage {
			continue
		}
		// A stage that is not surveyed, or not in the config, is taken to want what it has.
		theirs, stillWanted := entry, !record.Dropped.Has(entry.Ref)
		if wishes, surveyed := v.byStage[record.Name]; surveyed {
			theirs, stillWanted = wishes.Find(entry.Ref)
		}
		holder := manifests.Holder{Entry: entry, Stage: record.Name, Agrees: !stillWanted || theirs.Hash == wanted.Hash}
		holders = append(holders, holder)
	}
	return holders
}

// conflicts lists the objects that a stage wants in one form and another stage in another.
func (v *survey) conflicts(stage string) (conflicts []error) {
	for _, entry := range v.byStage[stage] {
		at := slices.IndexFunc(v.wishes[entry.Key()], func(other wish) bool {
			return other.stage != stage && !entry.Hook && !other.Hook && other.Hash != entry.Hash
		})
		if at >= 0 {
			conflicts = append(conflicts, wantedDifferently(entry.Ref, stage, v.wishes[entry.Key()][at].stage))
		}
	}
	return conflicts
}

func wantedDifferently(ref kube.Ref, one, other string) error {
	return fmt.Errorf("%s is applied by both %s and %s, and they want it differently: leave it to one of them",
		ref, min(one, other), max(one, other))
}
