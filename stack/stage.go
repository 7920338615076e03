package stack

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/stages"
	"github.com/stackctl/stackctl/wait"
)

// stageRun is one stage being converged.
type stageRun struct {
	spec.Stage
	run  *Run
	task *stages.Task
	// built and planned hold the steps that were prepared ahead of their turn.
	built   map[string]*objectStep
	planned map[string]plan

	// finishing holds the hooks and gates of the steps applied so far.
	finishing sync.WaitGroup
	failures  failures
	// stopped is closed by an interrupt or the loss of the Lease.
	stopped <-chan struct{}
	// opened says that the run has stored a record of intent.
	opened bool
}

// prefetch starts the downloads of the actions that will run.
func (r *stageRun) prefetch(ctx context.Context, running *sync.WaitGroup) {
	for _, step := range r.Steps {
		if step.Action == nil || step.Action.Prefetch == nil || r.run.goal == Rollback {
			continue
		}
		if planned, _ := r.run.planAction(ctx, r.Name, step, silent, false); len(planned.work) > 0 {
			// Run meets the same error, and reports it.
			running.Go(func() { _ = step.Action.Prefetch(ctx, planned.env) })
		}
	}
}

// buildAhead builds and renders what the survey has not, while the stage's needs are still starting.
// A step that fails here is built again in its turn.
func (r *stageRun) buildAhead(ctx context.Context) {
	r.built, r.planned = map[string]*objectStep{}, map[string]plan{}
	if steps, surveyed := r.run.survey.steps[r.Name]; surveyed || r.run.goal == Rollback {
		maps.Copy(r.built, steps)
		// Each is let go once it is applied.
		clear(steps)
		return
	}
	for _, declared := range r.Steps {
		if !declared.Applies() {
			continue
		}
		step, err := r.run.build(ctx, r.Stage, declared, r.run.goal)
		if err == nil && !step.provisional() {
			err = r.task.InSlot(ctx, func(*stages.Slot) error { _, err := step.render(ctx); return err })
		}
		if err == nil {
			r.built[declared.Name] = step
		}
	}
}

func (r *stageRun) converge(ctx context.Context) error {
	ctx, r.failures.cancel = context.WithCancelCause(ctx)
	defer r.failures.cancel(nil)
	err := r.begin(ctx)
	lastApplied := r.lastApplied()
	for i := 0; err == nil && i < len(r.Steps); i++ {
		err = r.step(ctx, r.Steps[i])
		if err == nil && i == lastApplied {
			r.task.Applied()
		}
	}
	r.failures.add(err)
	r.finishing.Wait()
	if r.failures.err() == nil {
		r.failures.add(r.sweep(ctx))
	}
	if err := r.failures.err(); err != nil {
		return errors.Join(err, r.noteFailure(ctx))
	}
	return r.noteReady(ctx)
}

// lastApplied is the step after which the stage counts as applied.
func (r *stageRun) lastApplied() int {
	last := -1
	for i, step := range r.Steps {
		if step.AfterReady && last >= 0 {
			break
		}
		if step.Applies() {
			last = i
		}
	}
	return last
}

// begin plans every step of a stage that exists already, so that a change
// that must be refused is refused before any other is made.
func (r *stageRun) begin(ctx context.Context) error {
	prepare := r.reviewLate
	if r.run.goal == Rollback {
		prepare = r.recall
	}
	if err := prepare(ctx); err != nil {
		return err
	}
	r.declare()
	installed := r.record().Phase.Installed()
	serving := installed || r.run.cloud.Imported
	changes := slices.ContainsFunc(slices.Collect(maps.Values(r.built)), func(step *objectStep) bool {
		return step.wanted != nil && step.wanted.Digest() != step.recorded().Digest
	})
	lacksRoom := r.run.cramped && !r.Own && !installed
	if serving && changes || lacksRoom {
		if err := r.task.AwaitUsed(ctx); err != nil {
			return err
		}
	}
	for _, declared := range r.Steps {
		step := r.built[declared.Name]
		if !serving && !r.Own || step == nil || len(step.outputs.awaited) > 0 {
			continue
		}
		// Any other error may be gone in the step's turn, and is met again if not.
		planned, err := r.planObjects(ctx, declared)
		if errors.As(err, &manifests.Refusal{}) || err != nil && ctx.Err() != nil {
			return err
		}
		if objects, compared := planned.(*objectPlan); err == nil && (!compared || len(objects.Difference().Unserved) == 0) {
			r.planned[declared.Name] = planned
		}
	}
	return nil
}

// step applies one step and leaves its hooks and gates to finish in the background.
func (r *stageRun) step(ctx context.Context, step spec.Step) error {
	if step.AfterReady {
		r.finishing.Wait()
	}
	if err := r.task.Await(ctx, step.Needs...); err != nil {
		return err
	}
	work := &stepRun{stage: r, step: step}
	planned, err := r.plan(ctx, step)
	if err != nil {
		return work.end(ctx, err)
	}
	delete(r.built, step.Name)
	delete(r.planned, step.Name)
	finish, err := planned.apply(ctx, work)
	if err != nil {
		return work.end(ctx, err)
	}
	r.finishing.Go(func() { r.failures.add(work.end(ctx, finish(ctx))) })
	return nil
}

func (r *stageRun) plan(ctx context.Context, declared spec.Step) (plan, error) {
	if !declared.Applies() {
		if r.run.goal == Rollback {
			declared.Action = nil
		}
		return r.run.planAction(ctx, r.Name, declared, r.report, r.run.goal != Up)
	}
	step := r.built[declared.Name]
	if planned := r.planned[declared.Name]; planned != nil && (len(declared.Needs) == 0 || !r.stale(step)) {
		return planned, nil
	}
	planned, err := r.planObjects(ctx, declared)
	step = r.built[declared.Name]
	if err == nil && len(step.outputs.awaited) > 0 {
		err = fmt.Errorf("%s reads an output of %s that has not been published", step.Name, listOf(step.outputs.awaited))
	}
	return planned, err
}

func (r *stageRun) stale(step *objectStep) bool {
	return step == nil || len(step.outputs.awaited) > 0 || step.provisional() && r.run.moved.Load()
}

func (r *stageRun) planObjects(ctx context.Context, declared spec.Step) (planned plan, err error) {
	if err := r.awaitNamespace(ctx, declared.Namespace()); err != nil {
		return nil, err
	}
	err = r.task.InSlot(ctx, func(*stages.Slot) (err error) {
		step := r.built[declared.Name]
		if r.stale(step) {
			if step, err = r.run.build(ctx, r.Stage, declared, r.run.goal); err != nil {
				return err
			}
			r.built[declared.Name] = step
		}
		planned, err = step.plan(ctx, r.run.survey)
		return err
	})
	return planned, err
}

// awaitNamespace waits for a terminating namespace to be gone: what it still holds is about to vanish.
func (r *stageRun) awaitNamespace(ctx context.Context, name string) error {
	if name == "" {
		return nil
	}
	ref := kube.Core("Namespace", "", name)
	live, err := r.run.client.View().Object(ctx, ref)
	if err != nil || live == nil || live.GetDeletionTimestamp() == nil {
		return err
	}
	if err := r.writer().Await(ctx, []wait.Gate{wait.Gone(ref, live.GetUID())}); err != nil {
		return err
	}
	// Other watches may not have shown its last deletions yet, and a release's history has gone with it.
	r.run.client.Refresh()
	if r.run.goal != Rollback {
		clear(r.built)
	}
	clear(r.planned)
	return nil
}
