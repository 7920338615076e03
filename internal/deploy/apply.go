package deploy

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/stackctl/stackctl/charts"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stages"
	"github.com/stackctl/stackctl/wait"
)

// apply writes a difference: CRDs, pre hooks, objects, pruning. What follows waits for pods, so it is left to finish.
func (s *stepRun) apply(ctx context.Context, diff *difference) (finish func(context.Context) error, err error) {
	phases, err := manifests.Split(diff.changes)
	if err != nil {
		return nil, err
	}
	if err := s.open(ctx, diff.intend(s.edition)); err != nil {
		return nil, err
	}
	var finishHooks func(context.Context, manifests.Writer) error
	err = s.task.InSlot(ctx, func(slot *stages.Slot) error {
		writer := s.writer(s.task, func(ctx context.Context, gates []wait.Gate) error {
			if len(gates) == 0 {
				return nil
			}
			return slot.Idle(ctx, func() error { return s.await(ctx, gates) })
		})
		if err := s.applyMain(ctx, writer, diff, phases); err != nil {
			return err
		}
		finishHooks, err = s.hookRunner(diff.desire, writer, "post").Start(ctx, slices.Concat(diff.lostHooks, diff.hooksAt((*charts.Release).After)))
		return err
	})
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context) error {
		// A guarded object may wait for a hook that brings its webhook up, or a hook for it.
		writer := s.writer(s.task, s.await)
		group, groupCtx := errgroup.WithContext(ctx)
		group.Go(func() error { return finishHooks(groupCtx, writer) })
		group.Go(func() error { return s.applyGuarded(groupCtx, writer, phases) })
		if err := group.Wait(); err != nil {
			return err
		}
		if diff.releases() {
			if err := diff.store.Finish(ctx, diff.release, diff.decision); err != nil {
				return err
			}
			s.failRelease = nil
			s.task.Report(stages.Changed, fmt.Sprintf("%s release %s/%s, revision %d", diff.decision.Action, diff.store.Namespace, diff.store.Name, diff.decision.Revision))
		}
		return s.conclude(ctx, diff)
	}, nil
}

// intend records the inventory before it is applied, so that a kill leaves no orphan.
func (diff *difference) intend(edition int) func(*stageRecord, *stepRecord) {
	return func(record *stageRecord, step *stepRecord) {
		step.Inventory = slices.Concat(diff.before.Inventory, diff.inventory().Without(diff.before.Inventory), diff.prune.Without(diff.before.Inventory))
		for i := len(diff.before.Inventory); i < len(step.Inventory); i++ {
			step.Inventory[i].Hash = ""
		}
		wanted := diff.inventory().ByKey()
		for i, entry := range step.Inventory {
			step.Inventory[i].Next = wanted[entry.Key()].Hash
		}
		step.Namespace, step.Release = diff.step.Namespace(), diff.store.Name
		if diff.digest != diff.before.Digest {
			record.Edition, step.Edition = edition, edition
		}
	}
}

func (s *stepRun) applyMain(ctx context.Context, writer manifests.Writer, diff *difference, phases manifests.Phases) error {
	if !slices.ContainsFunc(phases.Definitions, func(change *manifests.Change) bool {
		return change.Is("Namespace") && change.Name == s.step.Namespace()
	}) {
		if err := s.ensureNamespace(ctx, s.step.Namespace()); err != nil {
			return err
		}
	}
	if err := writer.Apply(ctx, phases.Definitions); err != nil {
		return err
	}
	if err := s.saveRevision(ctx, diff); err != nil {
		return err
	}
	finishHooks, err := s.hookRunner(diff.desire, writer, "pre").Start(ctx, diff.hooksAt((*charts.Release).Before))
	if err == nil {
		err = finishHooks(ctx, writer)
	}
	if err != nil {
		return err
	}
	doomed := slices.Clone(diff.prune)
	for _, change := range diff.changes {
		if change.Verb == manifests.Recreate {
			doomed = append(doomed, change.Entry)
		}
	}
	if _, err := s.spareData(ctx, doomed); err != nil {
		return err
	}
	if err := writer.Apply(ctx, phases.Main); err != nil {
		return err
	}
	return writer.Remove(ctx, diff.prune)
}

// saveRevision stores what is about to be applied, for rollback: a pending Helm revision, or the manifests.
func (s *stepRun) saveRevision(ctx context.Context, diff *difference) error {
	if diff.step.Manifests != nil {
		return s.saveHistory(ctx, diff)
	}
	if !diff.releases() {
		return nil
	}
	s.failRelease = func(ctx context.Context, reason string) error {
		return diff.store.Fail(ctx, diff.release, diff.decision, reason)
	}
	pending := diff.pending
	diff.pending = nil
	return diff.store.Begin(ctx, pending, diff.decision)
}

func (s *stepRun) applyGuarded(ctx context.Context, writer manifests.Writer, phases manifests.Phases) error {
	var gates []wait.Gate
	for _, guard := range phases.Guards {
		gates = append(gates, wait.Derive(guard.Applied, s.step.Probes)...)
	}
	if err := writer.Await(ctx, gates); err != nil {
		return err
	}
	return writer.Apply(ctx, phases.Guarded)
}

func (d *desire) hooksAt(phase func(*charts.Release, charts.Action) []charts.Hook) []charts.Hook {
	if !d.releases() {
		return nil
	}
	return phase(d.release, d.decision.Action)
}

func (e *Engine) hookRunner(d *desire, writer manifests.Writer, phase string) charts.HookRunner {
	return charts.HookRunner{
		Writer: writer, Run: fmt.Sprintf("%s-%s.%d.%.8s", phase, d.decision.Action, d.decision.Revision, d.digest),
		SideBySide: d.step.Chart != nil && d.step.Chart.SelfOrderedHooks && !e.cramped,
	}
}

// conclude notes that a step is written in full, waits for its gates, and notes its version.
func (s *stepRun) conclude(ctx context.Context, diff *difference) error {
	note := func(ready bool) error {
		return s.updateStep(ctx, false, func(record *stageRecord, step *stepRecord) {
			if diff.digest != "" {
				step.Digest, step.Inputs = diff.digest, diff.inputs
			}
			step.Inventory, step.Namespace = diff.inventory(), diff.step.Namespace()
			record.Kept = slices.Concat(record.Kept.Without(step.Inventory).Without(diff.keep), diff.keep)
			if ready && diff.compared {
				step.Version = diff.version
			}
		})
	}
	if err := note(false); err != nil {
		return err
	}
	for _, kept := range diff.keep {
		s.task.Report(stages.Notice, kept.String()+" holds data, so it was kept: down --delete-data removes it")
	}
	if s.renew {
		if err := s.renewOperated(ctx, diff); err != nil {
			return err
		}
	}
	if err := s.awaitRollouts(ctx, diff.inventory()); err != nil {
		return err
	}
	if err := manifests.Settle(ctx, s.client, diff.changes); err != nil {
		return err
	}
	return note(true)
}
