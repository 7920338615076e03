package stages

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"
)

// Task is one stage in one run. Its methods are safe for concurrent use.
type Task struct {
	Stage
	run      *run
	priority time.Duration
	cancel   context.CancelCauseFunc
	deadline deadline

	applied, ready chan struct{}
	markApplied    sync.Once
}

func (t *Task) perform(ctx context.Context, work Work) error {
	if prepare := t.run.options.Prepare; prepare != nil {
		prepare(ctx, t)
	}
	if err := t.Await(ctx, t.Needs...); err != nil {
		return err
	}
	if err := t.within(ctx, work); err != nil {
		return err
	}
	if err := t.Await(ctx, t.Later...); err != nil {
		return err
	}
	t.Applied()
	return t.awaitMilestones(ctx, t.Uses, false)
}

// within does the work under the stage's deadline, which starts once what it uses is no longer starting.
func (t *Task) within(ctx context.Context, work Work) error {
	resume := t.deadline.pause()
	t.deadline.set(t.Timeout, func() { t.cancel(fmt.Errorf("%w after %s", ErrTimeout, t.Timeout)) })
	watching, stop := context.WithCancel(ctx)
	var watcher sync.WaitGroup
	watcher.Go(func() {
		var outside []string
		for _, member := range t.run.groups[t.Name] {
			outside = append(outside, t.run.tasks[member].usedOutsideGroup()...)
		}
		if t.block(watching, outside, true) == nil && t.block(watching, t.Uses, false) == nil {
			resume()
		}
	})
	defer watcher.Wait()
	defer stop()
	defer t.deadline.pause()
	return work(ctx, t)
}

func (t *Task) usedOutsideGroup() []string {
	group := t.run.groups[t.Name]
	return slices.DeleteFunc(slices.Clone(t.Uses), func(name string) bool { return slices.Contains(group, name) })
}

// Await returns once the named stages are ready. Stages that are not part of the run are passed over.
func (t *Task) Await(ctx context.Context, names ...string) error {
	return t.awaitMilestones(ctx, names, true)
}

// AwaitUsed follows the uses edges strictly, as an upgrade must.
func (t *Task) AwaitUsed(ctx context.Context) error { return t.Await(ctx, t.usedOutsideGroup()...) }

func (t *Task) awaitMilestones(ctx context.Context, names []string, ready bool) error {
	defer t.deadline.pause()()
	for {
		names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return t.run.passed(name, ready) })
		if len(names) == 0 {
			return context.Cause(ctx)
		}
		t.emit(Queued, "", names...)
		if err := t.block(ctx, names[:1], ready); err != nil {
			return err
		}
	}
}

func (t *Task) block(ctx context.Context, names []string, ready bool) error {
	for _, name := range names {
		select {
		case <-t.run.tasks[name].milestone(ready):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

func (t *Task) milestone(ready bool) <-chan struct{} {
	if ready {
		return t.ready
	}
	return t.applied
}

func (r *run) passed(name string, ready bool) bool {
	task, inRun := r.tasks[name]
	if !inRun {
		return true
	}
	select {
	case <-task.milestone(ready):
		return true
	default:
		return false
	}
}

// Applied marks the first milestone, if the work has not yet.
func (t *Task) Applied() {
	t.markApplied.Do(func() {
		t.emit(Applied, "")
		close(t.applied)
	})
}

// Lock takes the named lock. The deadline does not run while another stage holds it.
func (t *Task) Lock(ctx context.Context, name string) (unlock func(), err error) {
	defer t.deadline.pause()()
	stored, _ := t.run.locks.LoadOrStore(name, make(chan struct{}, 1))
	lock := stored.(chan struct{})
	if len(lock) > 0 {
		t.emit(Queued, "lock "+name)
	}
	select {
	case lock <- struct{}{}:
		return sync.OnceFunc(func() { <-lock }), nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// Report adds an Applying, Changed, Waiting or Notice event to the stream.
func (t *Task) Report(what EventType, message string) { t.emit(what, message) }

func (t *Task) emit(what EventType, message string, waits ...string) {
	t.run.emit(Event{Stage: t.Name, Type: what, Message: message, Waits: waits})
}
