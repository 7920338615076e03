package stack

import (
	"context"
	"slices"

	"github.com/stackctl/stackctl/internal/state"
	"github.com/stackctl/stackctl/manifests"
)

// formerName returns the stage, outside the config, that has applied just what one of the user's wants.
// Anything less could be another config's stage that shares some objects with it.
func (v *survey) formerName(name string) string {
	wanted := v.byStage[name].Where(func(entry manifests.Entry) bool { return !entry.Hook })
	wished := func(entry manifests.Entry) bool {
		return slices.ContainsFunc(v.wishes[entry.Key()], func(w wish) bool {
			return w.stage == name && w.object != nil && (manifests.Communal(entry.Ref) || entry.WasMadeFrom(w.object))
		})
	}
	own := v.session.records.Get(name)
	unclaimed := func(claim manifests.Entry) bool {
		return !v.wishedBy(func(stage string) bool { return stage == name }, claim.Ref)
	}
	for _, record := range v.session.records.All() {
		// A stage that is there already takes over only where a kill has cut its rename short.
		isNew := own.Empty() || own.Formerly == record.Name
		if !isNew || builtIn(name) || builtIn(record.Name) || v.session.graph.Has(record.Name) {
			continue
		}
		applied := func(entry manifests.Entry) bool { return entry.Hash != "" }
		had := record.Applied().Where(applied)
		whole := len(had) == len(wanted)
		if record.Phase == state.Removed {
			had = record.Kept.Where(applied)
			whole = !slices.ContainsFunc(record.Kept.OfKind("PersistentVolumeClaim"), unclaimed)
		}
		telling := slices.ContainsFunc(had, func(entry manifests.Entry) bool { return !manifests.Communal(entry.Ref) })
		if whole && telling && len(had.Where(wished)) == len(had) {
			return record.Name
		}
	}
	return ""
}

// rename moves, in memory, all that a record lists to another stage's.
func (s *Session) rename(former, name string) {
	old := s.records.Get(former)
	s.records.Edit(name, func(record *state.Stage) {
		record.Kept, record.Dropped = record.Kept.With(old.Kept), record.Dropped.With(old.Dropped)
		record.Retired = state.Union(record.Retired, old.Retired)
		if record.Phase.Present() {
			record.Dropped = record.Dropped.With(old.Applied()).Without(record.Applied())
			return
		}
		record.Phase, record.Described, record.Formerly = old.Phase, true, former
		for _, step := range old.Steps {
			// A chart's step is named after its stage. No history comes along, so each is stored anew.
			renamed := state.Step{Name: step.Name, Namespace: step.Namespace, Release: step.Release, Inventory: step.Inventory}
			if step.Name == former {
				renamed.Name = name
			}
			record.EditStep(renamed.Name, func(step *state.Step) { *step = renamed })
		}
	})
	s.records.Edit(former, func(record *state.Stage) {
		*record = state.Stage{Name: former, Phase: state.Removed, Described: true}
	})
}

// saveRename stores the new record before it empties the old one.
func (w Writer) saveRename(ctx context.Context, former state.Stage, name string) error {
	if err := w.records.Save(ctx, name); err != nil {
		return err
	}
	for _, step := range former.Steps {
		if err := w.historyOf(former.Name, step.Name).Forget(ctx); err != nil {
			return err
		}
	}
	w.notice(name, "takes over from "+former.Name+", which had the same objects")
	w.records.Edit(name, func(record *state.Stage) { record.Formerly = "" })
	return w.records.Save(ctx, former.Name)
}

// findRenames makes them in memory, and returns each renamed stage's former record.
func (v *survey) findRenames(ctx context.Context, names []string, goal Goal) map[string]state.Stage {
	formers := map[string]state.Stage{}
	for _, name := range names {
		former := v.formerName(name)
		if former == "" {
			continue
		}
		formers[name] = v.session.records.Get(former)
		v.session.rename(former, name)
		// A chart is an upgrade now, not an install.
		v.steps[name] = v.look(ctx, v.session.stages[name], goal).steps
	}
	return formers
}
