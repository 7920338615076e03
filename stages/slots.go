package stages

import (
	"context"
	"slices"
	"sync"
	"time"
)

// slots is a semaphore that serves the highest priority first.
type slots struct {
	mu      sync.Mutex
	free    int
	waiting []*slotRequest
}

type slotRequest struct {
	priority time.Duration
	granted  chan struct{}
}

func (s *slots) acquire(ctx context.Context, priority time.Duration) error {
	request := &slotRequest{priority: priority, granted: make(chan struct{})}
	s.update(func() {
		behind := slices.IndexFunc(s.waiting, func(other *slotRequest) bool { return other.priority < priority })
		if behind < 0 {
			behind = len(s.waiting)
		}
		s.waiting = slices.Insert(s.waiting, behind, request)
	})
	select {
	case <-request.granted:
		return nil
	case <-ctx.Done():
		s.update(func() {
			if place := slices.Index(s.waiting, request); place >= 0 {
				s.waiting = slices.Delete(s.waiting, place, place+1)
			} else {
				s.free++
			}
		})
		return context.Cause(ctx)
	}
}

func (s *slots) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	for ; s.free > 0 && len(s.waiting) > 0; s.free-- {
		close(s.waiting[0].granted)
		s.waiting = s.waiting[1:]
	}
}

// Slot is one goroutine's share of the run's cap.
type Slot struct {
	task *Task
	held bool
}

// InSlot runs work under the run's cap. Of the stages that ask, the one with the longest remaining path goes first.
func (t *Task) InSlot(ctx context.Context, work func(*Slot) error) error {
	slot := &Slot{task: t}
	if err := slot.take(ctx); err != nil {
		return err
	}
	defer slot.give()
	return work(slot)
}

// Idle lends the slot to other stages while wait runs, so that waiting never uses up the cap.
func (s *Slot) Idle(ctx context.Context, wait func() error) error {
	s.give()
	if err := wait(); err != nil {
		return err
	}
	return s.take(ctx)
}

func (s *Slot) take(ctx context.Context) error {
	defer s.task.deadline.pause()()
	err := s.task.run.slots.acquire(ctx, s.task.priority)
	s.held = err == nil
	return err
}

func (s *Slot) give() {
	if slots := s.task.run.slots; s.held {
		s.held = false
		slots.update(func() { slots.free++ })
	}
}
