package deploy

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/hashicorp/go-multierror"

	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/stages"
)

// mode is how a command converges a stage.
type mode struct {
	// rerun runs actions even if their inputs are unchanged; renew also recreates the workloads.
	rerun, renew bool
	// back replaces what the config wants with the previous revision.
	back bool
}

// stageRun is one stage being converged.
type stageRun struct {
	*Engine
	mode
	task  *stages.Task
	stage spec.Stage
	// edition is the number that the steps changed by this run get.
	edition int
	// desires holds the steps that were built ahead of need.
	desires map[string]*desire

	// finishing holds the hooks and gates of the steps applied so far.
	finishing sync.WaitGroup
	fail      context.CancelCauseFunc
	// stopped is closed by an interrupt or the loss of the Lease.
	stopped <-chan struct{}

	mu     sync.Mutex
	record stageRecord
}

// converge runs the named stages over the graph.
func (e *Engine) converge(ctx context.Context, names []string, how mode) error {
	if err := e.checkOwnership(ctx, names); err != nil {
		return err
	}
	if !how.back {
		if err := multierror.Append(e.checkChoices(names), e.checkDeclaredVersions(ctx, names)).ErrorOrNil(); err != nil {
			return err
		}
	}
	if err := e.saveCloud(ctx, false); err != nil {
		return err
	}
	background, stop := context.WithCancel(ctx)
	var prefetching sync.WaitGroup
	defer prefetching.Wait()
	defer stop()
	runs := map[string]*stageRun{}
	for _, name := range names {
		runs[name] = &stageRun{Engine: e, mode: how, stopped: ctx.Done(), stage: e.stages[name], record: e.records.get(name), edition: e.records.get(name).Edition + 1, desires: map[string]*desire{}}
	}
	options := e.runOptions()
	options.Prepare = func(ctx context.Context, task *stages.Task) {
		run := runs[task.Name]
		run.task = task
		run.prefetch(background, &prefetching)
		run.prepare(ctx)
	}
	graph := e.graph.Only(setOf(names)).Ordered(func(name string) bool { return e.records.get(name).Ready })
	return stages.Run(ctx, graph, options, func(ctx context.Context, task *stages.Task) error { return runs[task.Name].run(ctx) })
}

// prepare builds and renders what it can while the stage's needs are still starting. A step
// that fails here, or that reads an output, is built again in its turn.
func (r *stageRun) prepare(ctx context.Context) {
	for _, step := range r.stage.Steps {
		if !step.Applies() || r.back {
			continue
		}
		d, err := r.desireOf(ctx, r.stage, step, r.renew)
		if err != nil || len(d.use.unknown) > 0 {
			continue
		}
		// A user's chart may look at the cluster, so it is rendered only once its needs are met.
		if same, err := r.untouched(ctx, d); err == nil && !same && !d.use.read && (step.Chart == nil || step.Chart.Location == nil) {
			_ = r.task.InSlot(ctx, func(*stages.Slot) error { return r.render(ctx, d) })
		}
		r.desires[step.Name] = d
	}
}

func (r *stageRun) run(ctx context.Context) error {
	ctx, r.fail = context.WithCancelCause(ctx)
	defer r.fail(nil)
	var failure firstError
	checked, err := r.check(ctx)
	lastApplied := r.lastApplied()
	for i := 0; err == nil && i < len(r.stage.Steps); i++ {
		err = r.step(ctx, r.stage.Steps[i], checked, &failure)
		if err == nil && i == lastApplied {
			r.task.Applied()
		}
	}
	r.abort(&failure, err)
	r.finishing.Wait()
	if failure.err == nil && !r.back {
		failure.err = r.pruneDroppedSteps(ctx)
	}
	if failure.err != nil {
		return errors.Join(failure.err, r.noteFailure(ctx))
	}
	return r.noteReady(ctx)
}

// firstError keeps the failure that ended a stage, rather than the cancellations that followed it.
type firstError struct {
	sync.Mutex
	err error
}

func (r *stageRun) abort(failure *firstError, err error) {
	if err == nil {
		return
	}
	failure.Lock()
	defer failure.Unlock()
	switch {
	case failure.err == nil:
		failure.err = err
		r.fail(errAborted)
	case errors.Is(failure.err, stages.ErrTimeout) && errors.Is(err, stages.ErrTimeout) && err != stages.ErrTimeout:
		// Each step that timed out names what it was waiting for.
		if failure.err == stages.ErrTimeout {
			failure.err = nil
		}
		failure.err = errors.Join(failure.err, err)
	}
}

var errAborted = errors.New("another step of the stage failed")

// lastApplied is the step after which the stage counts as applied.
func (r *stageRun) lastApplied() int {
	last := -1
	for i, step := range r.stage.Steps {
		if step.AfterReady && last >= 0 {
			break
		}
		if step.Applies() {
			last = i
		}
	}
	return last
}

// check compares every step of a stage that exists already, so that a change that must be
// refused is refused before any other is made. It returns what it found.
func (r *stageRun) check(ctx context.Context) (map[string]*difference, error) {
	checked := map[string]*difference{}
	if r.back {
		if err := r.desirePrevious(ctx); err != nil {
			return nil, err
		}
	}
	if r.cramped && !r.stage.Own && !r.record.Installed {
		if err := r.task.AwaitUsed(ctx); err != nil {
			return nil, err
		}
	}
	if !r.record.Installed && !r.cloud.imported {
		return checked, nil
	}
	if slices.ContainsFunc(r.stage.Steps, func(step spec.Step) bool {
		d, before := r.desires[step.Name], r.record.step(step.Name)
		return d != nil && d.digest != before.Digest
	}) {
		if err := r.task.AwaitUsed(ctx); err != nil {
			return nil, err
		}
	}
	for _, step := range r.stage.Steps {
		d := r.desires[step.Name]
		if d == nil {
			continue
		}
		if err := r.awaitNamespace(ctx, step.Namespace(), r.await); err != nil {
			return nil, err
		}
		var diff *difference
		err := r.task.InSlot(ctx, func(*stages.Slot) (err error) { diff, err = r.compare(ctx, d, r.renew); return err })
		if errors.As(err, &manifests.Refusal{}) {
			return nil, err
		}
		if err == nil && !d.use.read && len(diff.unserved) == 0 {
			checked[step.Name] = diff
		}
	}
	return checked, nil
}

// step applies one step and leaves its hooks and gates to finish in the background.
func (r *stageRun) step(ctx context.Context, step spec.Step, checked map[string]*difference, failure *firstError) error {
	if step.AfterReady {
		r.finishing.Wait()
	}
	if err := r.task.Await(ctx, step.Needs...); err != nil {
		return err
	}
	work := &stepRun{stageRun: r, step: step, unlock: func() {}}
	finish, err := work.start(ctx, checked)
	if err != nil {
		return work.end(ctx, err)
	}
	r.finishing.Go(func() { r.abort(failure, work.end(ctx, finish(ctx))) })
	return nil
}
