package stack

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/stackctl/stackctl/internal/state"
	"github.com/stackctl/stackctl/manifests"
)

// review judges a stage's edit as a whole. It returns what the user must agree to, or why the edit is refused.
func (v *survey) review(ctx context.Context, name string) (question string, err error) {
	if err := errors.Join(v.conflicts(name)...); err != nil {
		return "", err
	}
	wanted, known := v.byStage[name]
	if !known {
		return "", nil
	}
	sorted, err := v.foresee(ctx, name, v.givenUp(name))
	if err != nil {
		return "", err
	}
	edit := edit{record: v.session.records.Get(name), wanted: wanted, doomed: sorted.Doomed, spared: sorted.Spared}
	return edit.judge(v.session.options.Reconfigure)
}

// reviewLate judges a stage that could not be rendered before its needs were met. Nobody can be asked by now.
func (r *stageRun) reviewLate(ctx context.Context) error {
	early := r.run.survey
	if _, reviewed := early.byStage[r.Name]; reviewed || !r.Own {
		return nil
	}
	late := r.run.newSurvey()
	late.add(ctx, []string{r.Name}, r.run.goal)
	if late.failures[r.Name] != nil {
		return late.failures[r.Name]
	}
	late.wishes, r.built = early.wishes, late.steps[r.Name]
	question, err := late.review(ctx, r.Name)
	if question != "" {
		return errors.New(question + " Run the command again to answer that")
	}
	return err
}

// edit is what a stage had and wants, and what becomes of the objects that it gives up.
type edit struct {
	record                 state.Stage
	wanted, doomed, spared manifests.Inventory
}

func (e edit) judge(reconfigure bool) (question string, err error) {
	substance := e.wanted.Where(func(entry manifests.Entry) bool { return !entry.Hook && !manifests.Communal(entry.Ref) })
	leftBehind, claims := e.leftBehind(), e.spared.OfKind("PersistentVolumeClaim")
	switch {
	case len(leftBehind) > 0 && !reconfigure:
		return "", fmt.Errorf("it would move to namespace %s and leave its data, such as %s: stackctl moves no data. "+
			"Change the config back, or pass --reconfigure", namespacesOf(e.wanted)[0], leftBehind[0])
	case len(substance) == 0 && len(e.doomed)+len(e.spared) > 0:
		return fmt.Sprintf("Stage %s now has no objects, so its %d would be given up. Empty it?",
			e.record.Name, len(e.doomed)+len(e.spared)), nil
	case len(claims) > 0 && !reconfigure:
		return fmt.Sprintf("Stage %s would go on without %s, which is kept but no longer used. Go ahead?",
			e.record.Name, claims[0]), nil
	}
	return "", nil
}

// leftBehind lists the stage's data in a namespace that it leaves for another.
func (e edit) leftBehind() manifests.Inventory {
	had, wants := namespacesOf(e.record.Applied().With(e.record.Dropped)), namespacesOf(e.wanted)
	data := e.spared.With(e.record.Kept).OfKind("PersistentVolumeClaim", "Secret")
	staying := func(entry manifests.Entry) bool { return slices.Contains(wants, entry.Namespace) }
	if e.record.Phase == state.Removed && !slices.ContainsFunc(data, staying) {
		had = namespacesOf(data)
	}
	// A return to a namespace where it has only dropped objects is a move too.
	runsIn := namespacesOf(e.record.Applied())
	if len(runsIn) == 0 {
		runsIn = had
	}
	if !slices.ContainsFunc(wants, func(namespace string) bool { return !slices.Contains(runsIn, namespace) }) {
		return nil
	}
	return data.Where(func(entry manifests.Entry) bool { return !staying(entry) && slices.Contains(had, entry.Namespace) })
}

func namespacesOf(inventory manifests.Inventory) (namespaces []string) {
	for _, entry := range inventory {
		if entry.Namespace != "" {
			namespaces = state.Union(namespaces, []string{entry.Namespace})
		}
	}
	return namespaces
}
