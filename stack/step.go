package stack

import (
	"context"
	"errors"
	"strings"

	"github.com/stackctl/stackctl/internal/state"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/stages"
	"github.com/stackctl/stackctl/wait"
)

// plan is how one step gets from the cluster's state to the wanted one. Making it writes nothing.
type plan interface {
	// changes are what plan and status print.
	changes() []Change
	// apply does the step's own work. finish then waits for its hooks and gates.
	apply(ctx context.Context, run *stepRun) (finish func(context.Context) error, err error)
}

// stepRun is what a plan may do to its stage while it is applied.
type stepRun struct {
	stage  *stageRun
	step   spec.Step
	unlock func()
	// abandon, if set, notes a failure in the step's own history.
	abandon func(ctx context.Context, reason string) error
}

// open readies the step for its first write: the lock, the secrets, the record of intent, and Before.
// One that only brings its record up to date is not changing.
func (r *stepRun) open(ctx context.Context, changing bool, intend func(*state.Stage)) error {
	stage, step := r.stage, r.step
	if changing && step.Lock != "" {
		unlock, err := stage.task.Lock(ctx, step.Lock)
		if err != nil {
			return err
		}
		r.unlock = unlock
	}
	if changing {
		stage.noteChanging(step.Name)
	}
	err := stage.save(ctx, func(record *state.Stage) {
		record.Unsettle()
		intend(record)
		record.EditStep(step.Name, func(recorded *state.Step) {
			recorded.Digest, recorded.Open = "", recorded.Open || changing && step.After != nil
		})
	})
	if err != nil || !changing || step.Before == nil {
		return err
	}
	return step.Before(ctx, stage.env())
}

func (r *stepRun) edit(edit func(*state.Step)) {
	r.stage.edit(func(record *state.Stage) { record.EditStep(r.step.Name, edit) })
}

// inSlot runs writes under the run's cap, which their waits do not use up.
func (r *stepRun) inSlot(ctx context.Context, write func(manifests.Writer) error) error {
	return r.stage.task.InSlot(ctx, func(slot *stages.Slot) error {
		writer := r.stage.writer()
		await := writer.Await
		writer.Await = func(ctx context.Context, gates []wait.Gate) error {
			if len(gates) == 0 {
				return nil
			}
			return slot.Idle(ctx, func() error { return await(ctx, gates) })
		}
		return write(writer)
	})
}

// end undoes what open did, whether the step succeeded or not.
func (r *stepRun) end(ctx context.Context, failure error) error {
	if r.unlock != nil {
		defer r.unlock()
	}
	if failure != nil {
		var cancel context.CancelFunc
		ctx, cancel = r.stage.tidyUp(ctx)
		defer cancel()
	}
	if failure != nil && r.abandon != nil {
		// If this is lost too, the revision stays pending, which the next run resumes just the same.
		reason, _, _ := strings.Cut(r.stage.run.Redactor.Redact(failure.Error()), "\n")
		_ = r.abandon(ctx, reason[:min(len(reason), 200)])
	}
	if r.step.After == nil || !r.stage.record().Step(r.step.Name).Open {
		return failure
	}
	if err := r.step.After(ctx, r.stage.env()); err != nil {
		return errors.Join(failure, undoError{err})
	}
	r.edit(func(step *state.Step) { step.Open = false })
	return failure
}
