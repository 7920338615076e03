package stack

import (
	"context"
	"errors"
	"sync"

	"github.com/stackctl/stackctl/stages"
)

// undoError is the failure of a step's After. It leaves something changed, so it is never passed over.
type undoError struct{ error }

func (e undoError) Error() string { return e.error.Error() + " (the next run tries again)" }

var errAborted = errors.New("another step of the stage failed")

// failures keeps what ended a stage, rather than the cancellations that followed.
type failures struct {
	cancel context.CancelCauseFunc
	mu     sync.Mutex
	kept   error
}

func (f *failures) add(err error) {
	if err == nil {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	var undo undoError
	// Each step that timed out names what it was waiting for.
	namesAWait := errors.Is(err, stages.ErrTimeout) && err != stages.ErrTimeout
	switch {
	case f.kept == nil, f.kept == stages.ErrTimeout && namesAWait:
		f.kept = err
		f.cancel(errAborted)
	case errors.Is(f.kept, stages.ErrTimeout) && namesAWait:
		f.kept = errors.Join(f.kept, err)
	case errors.As(err, &undo):
		f.kept = errors.Join(f.kept, undo)
	}
}

func (f *failures) err() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.kept
}
