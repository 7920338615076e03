package stages

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/hashicorp/go-multierror"
)

// Work does one stage's part of a run. Returning nil means that its own gates have passed.
type Work func(ctx context.Context, task *Task) error

// Options tune a run.
type Options struct {
	// Parallel caps how many slots are held at once.
	Parallel int
	Events   Sink
	// Prepare, if set, runs before the stage's needs are awaited. It must not change anything.
	Prepare func(ctx context.Context, task *Task)
}

// StageError is one stage's failure.
type StageError struct {
	Stage string
	Err   error
}

func (e *StageError) Error() string { return e.Stage + ": " + e.Err.Error() }
func (e *StageError) Unwrap() error { return e.Err }

type blockedError struct{ by string }

func (e blockedError) Error() string { return "blocked by " + e.by }

type run struct {
	graph      *Graph
	options    Options
	groups     map[string][]string
	dependants map[string][]string
	slots      *slots
	tasks      map[string]*Task
	locks      sync.Map

	mu       sync.Mutex // orders events and guards failures
	failures *multierror.Error
}

// Run starts each stage the moment its edges allow and returns once all have ended.
// A failure blocks the stage's dependants only; all failures are returned together.
func Run(ctx context.Context, graph *Graph, options Options, work Work) error {
	r := &run{
		graph: graph, options: options, groups: graph.groups(), dependants: graph.dependants(),
		slots: &slots{free: max(options.Parallel, 1)}, tasks: map[string]*Task{},
	}
	remaining := graph.remaining()
	contexts := map[string]context.Context{}
	for _, stage := range graph.stages {
		task := &Task{
			Stage: stage, run: r, priority: remaining[stage.Name],
			applied: make(chan struct{}), ready: make(chan struct{}),
		}
		contexts[stage.Name], task.cancel = context.WithCancelCause(ctx)
		r.tasks[stage.Name] = task
		task.emit(Planned, "", stage.Edges()...)
	}
	var running sync.WaitGroup
	for _, stage := range graph.stages {
		running.Go(func() {
			task, taskCtx := r.tasks[stage.Name], contexts[stage.Name]
			err := task.perform(taskCtx, work)
			r.end(task, err, context.Cause(taskCtx), ctx.Err() != nil)
		})
	}
	running.Wait()
	if ctx.Err() != nil {
		return multierror.Append(r.failures, context.Cause(ctx))
	}
	return r.failures.ErrorOrNil()
}

// end reports how a task ended, then releases or blocks its dependants.
func (r *run) end(task *Task, err, cause error, stopped bool) {
	defer task.cancel(nil)
	var blocked blockedError
	switch {
	case err == nil:
		task.emit(Ready, "")
		close(task.ready)
		return
	case errors.As(cause, &blocked):
		task.emit(Blocked, blocked.Error(), blocked.by)
	case stopped && !errors.Is(cause, ErrTimeout):
		task.emit(Cancelled, "")
		return
	default:
		if errors.Is(cause, ErrTimeout) && !errors.Is(err, ErrTimeout) {
			err = fmt.Errorf("%w: %w", cause, err)
		}
		task.emit(Failed, err.Error())
		r.mu.Lock()
		r.failures = multierror.Append(r.failures, &StageError{Stage: task.Name, Err: err})
		r.mu.Unlock()
	}
	for _, name := range r.dependants[task.Name] {
		r.tasks[name].cancel(blockedError{by: task.Name})
	}
}

func (r *run) emit(event Event) {
	if r.options.Events == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	event.Time = time.Now()
	r.options.Events(event)
}
