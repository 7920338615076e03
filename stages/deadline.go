package stages

import (
	"context"
	"sync"
	"time"
)

// ErrTimeout is the cause with which a stage's context ends when its time is up.
var ErrTimeout error = timeoutError{}

type timeoutError struct{}

func (timeoutError) Error() string        { return "timed out" }
func (timeoutError) Is(target error) bool { return target == context.DeadlineExceeded }

// deadline is a timer that runs only while nothing pauses it.
type deadline struct {
	mu     sync.Mutex
	left   time.Duration
	expire func()
	pauses int
	timer  *time.Timer
	since  time.Time
}

// set arms a paused deadline. A zero limit never expires.
func (d *deadline) set(limit time.Duration, expire func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if limit > 0 {
		d.left, d.expire = limit, expire
	}
}

func (d *deadline) pause() (resume func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.pauses++
	if d.timer != nil {
		d.timer.Stop()
		d.timer = nil
		d.left -= time.Since(d.since)
	}
	return func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		if d.pauses--; d.pauses == 0 && d.expire != nil {
			d.since, d.timer = time.Now(), time.AfterFunc(d.left, d.expire)
		}
	}
}
