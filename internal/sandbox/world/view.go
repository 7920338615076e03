package world

import (
	"context"
	"errors"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

const firstRetry, lastRetry = 50 * time.Millisecond, time.Second

// topic is an object, or an index key, of one table.
type topic struct {
	table   *tableID
	key     string
	isIndex bool
}

type topics struct {
	mu      sync.Mutex
	readers map[topic]map[*View]bool
}

// View records what is read through it, and signals when any of that changes. A nil View records nothing.
type View struct {
	topics  *topics
	read    []topic
	changed chan struct{}
}

// NewView returns an empty view, which must be closed.
func (w *World) NewView() *View { return &View{topics: &w.topics, changed: make(chan struct{}, 1)} }

// Changed receives once something that was read has changed.
func (v *View) Changed() <-chan struct{} { return v.changed }

// Close forgets what was read.
func (v *View) Close() {
	v.topics.mu.Lock()
	defer v.topics.mu.Unlock()
	for _, t := range v.read {
		if delete(v.topics.readers[t], v); len(v.topics.readers[t]) == 0 {
			delete(v.topics.readers, t)
		}
	}
}

// record must come before the read, or a change between the two is missed.
func (v *View) record(t topic) {
	if v == nil {
		return
	}
	v.topics.mu.Lock()
	defer v.topics.mu.Unlock()
	if v.topics.readers == nil {
		v.topics.readers = map[topic]map[*View]bool{}
	}
	if v.topics.readers[t] == nil {
		v.topics.readers[t] = map[*View]bool{}
	}
	v.topics.readers[t][v] = true
	v.read = append(v.read, t)
}

func (t *topics) signal(changed topic) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for view := range t.readers[changed] {
		select {
		case view.changed <- struct{}{}:
		default:
		}
	}
}

// Until calls step again whenever something it read changes, and soon after it fails, until it is done.
// Its only error is the context's.
func (w *World) Until(ctx context.Context, step func(v *View) (done bool, err error)) error {
	delay := firstRetry
	for ctx.Err() == nil {
		view := w.NewView()
		done, err := step(view)
		if done && err == nil {
			view.Close()
			return nil
		}
		var retry <-chan time.Time
		if err == nil {
			delay = firstRetry
		} else {
			retry, delay = time.After(delay), min(2*delay, lastRetry)
			if !apierrors.IsConflict(err) && !apierrors.IsNotFound(err) && !errors.Is(err, context.Canceled) {
				w.Log.Warn("will retry", "error", err)
			}
		}
		select {
		case <-view.changed:
		case <-retry:
		case <-ctx.Done():
		}
		view.Close()
	}
	return ctx.Err()
}
