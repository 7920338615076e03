package stack

import (
	"context"
	"fmt"

	"github.com/stackctl/stackctl/internal/state"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stages"
)

// objectPlan wraps the plan of a chart or of manifests in the stage's record.
type objectPlan struct {
	manifests.Plan
	step   *objectStep
	survey *survey
	basis  manifests.Basis
	// before is the step's record when it was planned, and version the one that it gets.
	before  state.Step
	version string
}

// inventory is what the step owns afterwards. A rollback leaves its CRDs as they are.
func (p *objectPlan) inventory() manifests.Inventory {
	inventory := p.Difference().Inventory()
	if p.step.goal == Rollback {
		return inventory.With(p.before.Inventory.OfKind("CustomResourceDefinition"))
	}
	return inventory
}

// intend records what the step is about to own, so that a kill leaves no orphan. What it gives up is dropped.
func (p *objectPlan) intend(record *state.Stage) {
	difference, name := p.Difference(), p.step.Name
	known := p.basis.Known.ByKey()
	var intended manifests.Inventory
	for _, change := range difference.Changes {
		entry, listed := known[change.Key()]
		if !listed || change.Verb == manifests.Keep {
			entry = change.Entry
		}
		if change.Verb != manifests.Keep {
			entry.Hash, entry.Next, entry.NextRelease = known[change.Key()].Hash, change.Hash, change.Release
		}
		intended = append(intended, entry)
	}
	record.Assign(name, intended.With(p.inventory()))
	// A custom resource of someone else's revision may hold data, and another step may be about to take it over.
	former := difference.Former.Where(func(entry manifests.Entry) bool { return !entry.Custom() })
	record.Dropped = record.Dropped.With(former.Without(record.Listed()))

	release := state.Release{Namespace: p.step.Namespace()}
	if p.step.Chart != nil {
		release.Name = p.step.Chart.Release
	}
	record.MoveStep(name, release)
	record.EditStep(name, func(step *state.Step) { step.Target = difference.To })
	if p.before.Target.Digest == "" && difference.From.Digest != "" {
		// A release that is taken over counts as having been ready.
		record.LastReady = record.LastReady.With(name, difference.From)
	}
}

func (p *objectPlan) apply(ctx context.Context, run *stepRun) (func(context.Context) error, error) {
	difference := p.Difference()
	if len(difference.Unserved) > 0 {
		missing := difference.Unserved[0]
		return nil, manifests.Refuse("%s: the cluster does not serve %s in %s: add the stage that installs its CRD "+
			"to this stage's needs", missing, missing.Kind, missing.APIVersion)
	}
	if !difference.Writes() && difference.To.Digest == p.before.Digest {
		return func(ctx context.Context) error { return p.conclude(ctx, run) }, nil
	}
	if err := run.open(ctx, difference.Writes(), p.intend); err != nil {
		return nil, err
	}
	if err := p.takeFromRivals(ctx); err != nil {
		return nil, err
	}
	run.abandon = p.Abandon
	var finish manifests.Finish
	err := run.inSlot(ctx, func(writer manifests.Writer) (err error) {
		writer.MakeWay = p.makeWay
		finish, err = p.Apply(ctx, writer)
		return err
	})
	return func(ctx context.Context) error {
		if err := finish(ctx, run.stage.writer()); err != nil {
			return err
		}
		if revision := difference.Revision; revision != nil {
			summary := fmt.Sprintf("%s %s, revision %d", revision.Verb, revision.Subject, difference.To.Revision)
			run.stage.report(stages.Changed, summary)
		}
		return p.conclude(ctx, run)
	}, err
}

func (p *objectPlan) takeFromRivals(ctx context.Context) error {
	taken := map[string]manifests.Inventory{}
	for _, change := range p.Difference().Changes {
		if change.Rival != "" {
			taken[change.Rival] = append(taken[change.Rival], change.Entry)
		}
	}
	for rival, entries := range taken {
		err := p.step.session.records.Update(ctx, rival, func(record *state.Stage) { record.Disown(entries) })
		if err != nil {
			return err
		}
	}
	return nil
}

// makeWay protects the data behind what is recreated, and removes the dropped objects that the new ones
// could not live beside. The other dropped ones serve until the stage is ready.
func (p *objectPlan) makeWay(ctx context.Context, writer manifests.Writer) error {
	session, stage := p.step.session, p.step.stage.Name
	var replaced, inTheWay manifests.Inventory
	var written []manifests.Object
	for _, change := range p.Difference().Changes {
		if change.Verb == manifests.Recreate {
			replaced = append(replaced, change.Entry)
		}
		if change.Verb != manifests.Keep {
			written = append(written, change.Wanted)
		}
	}
	remover := p.survey.remover(stage)
	if err := remover.SpareBehind(ctx, stage, replaced); err != nil {
		return err
	}
	for _, dropped := range session.records.Get(stage).Dropped.Without(p.survey.byStage[stage]) {
		old, err := session.client.Get(kube.Probing(ctx), dropped.Ref)
		if err != nil && !kube.Absent(err) && !kube.WebhookDown(err) {
			return err
		}
		if err == nil && manifests.InTheWay(old, written) {
			inTheWay = append(inTheWay, dropped)
		}
	}
	if len(inTheWay) == 0 {
		return nil
	}
	sorted, err := remover.Sort(ctx, stage, inTheWay)
	if err != nil {
		return err
	}
	return remover.Remove(ctx, writer, sorted, nil)
}

// conclude notes that the step is written in full, waits for its gates, and notes its version.
func (p *objectPlan) conclude(ctx context.Context, run *stepRun) error {
	difference, name := p.Difference(), p.step.Name
	note := func(version string) {
		run.stage.edit(func(record *state.Stage) {
			record.Assign(name, p.inventory())
			record.EditStep(name, func(step *state.Step) {
				step.Digest, step.Inputs, step.Target, step.Version = difference.To.Digest, p.step.inputs, difference.To, version
			})
		})
	}
	note(p.before.Version)
	if p.step.goal == Reinstall {
		if err := run.renewOperated(ctx, p.basis.Known, p.inventory()); err != nil {
			return err
		}
	}
	if err := run.awaitRollouts(ctx, p.inventory()); err != nil {
		return err
	}
	if err := manifests.Settle(ctx, p.step.session.client, difference.Changes); err != nil {
		return err
	}
	note(p.version)
	return nil
}
