package kube

import (
	"context"
	"sync"
	"time"
)

const (
	mostInFlight = 16
	// slowReply is when a reply counts as a sign of overload.
	slowReply = 2 * time.Second
)

// limiter caps the requests in flight. It halves the cap when the server
// struggles and raises it again by one for each round of quick replies.
type limiter struct {
	mu       sync.Mutex
	limit    float64
	inFlight int
	lowered  time.Time
	queue    []chan struct{}
}

func newLimiter() *limiter { return &limiter{limit: mostInFlight} }

func (l *limiter) enter(ctx context.Context) (done func(throttled bool), err error) {
	turn := make(chan struct{})
	l.update(func() { l.queue = append(l.queue, turn) })
	select {
	case <-turn:
	case <-ctx.Done():
		l.update(func() { l.leave(turn) })
		return nil, context.Cause(ctx)
	}
	start := time.Now()
	return func(throttled bool) {
		l.update(func() {
			l.inFlight--
			switch struggling := throttled || time.Since(start) > slowReply; {
			case !struggling:
				l.limit = min(l.limit+1/l.limit, mostInFlight)
			case start.After(l.lowered):
				// Requests sent before the last cut say nothing about the new cap.
				l.limit, l.lowered = max(l.limit/2, 1), time.Now()
			}
		})
	}, nil
}

func (l *limiter) leave(turn chan struct{}) {
	for i, queued := range l.queue {
		if queued == turn {
			l.queue = append(l.queue[:i], l.queue[i+1:]...)
			return
		}
	}
	l.inFlight--
}

func (l *limiter) update(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
	for ; len(l.queue) > 0 && l.inFlight < int(l.limit); l.inFlight++ {
		close(l.queue[0])
		l.queue = l.queue[1:]
	}
}
