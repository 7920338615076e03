package ui

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/stackctl/stackctl/stages"
)

// Span is a stretch of one activity: stages.Queued, stages.Applying or stages.Waiting.
type Span struct {
	Activity stages.EventType
	From, To time.Time
}

// Stage is one stage's part in a run.
type Stage struct {
	Name string
	// State is the activity of its last span, or the event that ended it.
	State stages.EventType
	// Detail is what it does or awaits now, or why it ended badly.
	Detail string
	Spans  []Span
	Events []stages.Event
	// Wrote says that it changed something, and Waited that a gate did not pass at first sight.
	Wrote, Waited bool

	edges, heldBy []string
	// awaited is the last wait that was reported. It goes on while later steps are applied.
	awaited string
}

func (s *Stage) take(event stages.Event) {
	s.Events = append(s.Events, event)
	switch event.Type {
	case stages.Notice:
	case stages.Planned:
		s.enter(stages.Applying, "preparing", event.Time)
	case stages.Queued:
		if len(s.Events) == 2 {
			// It prepared ahead of need, which cost the run no time.
			s.State, s.Spans[0].Activity = stages.Queued, stages.Queued
		}
		s.heldBy = slices.Clone(event.Waits)
		s.enter(stages.Queued, cmp.Or(event.Message, strings.Join(s.heldBy, ", ")), event.Time)
	case stages.Applying, stages.Changed:
		s.Wrote = true
		s.enter(stages.Applying, event.Message, event.Time)
	case stages.Applied:
		if s.State != stages.Waiting {
			s.enter(stages.Waiting, cmp.Or(s.awaited, "its gates"), event.Time)
		}
	case stages.Waiting:
		// An earlier step's gates may report while a later step is held back.
		s.Waited, s.awaited = true, event.Message
		if len(s.heldBy) == 0 {
			s.enter(stages.Waiting, event.Message, event.Time)
		}
	default:
		s.Spans[len(s.Spans)-1].To = event.Time
		s.State, s.Detail, s.heldBy = event.Type, event.Message, nil
	}
}

func (s *Stage) enter(activity stages.EventType, detail string, now time.Time) {
	if activity != s.State {
		if len(s.Spans) > 0 {
			s.Spans[len(s.Spans)-1].To = now
		}
		s.Spans = append(s.Spans, Span{Activity: activity, From: now})
	}
	s.State, s.Detail = activity, detail
}

// release ends the wait for another stage. The stream has no event for that.
func (s *Stage) release(by string, now time.Time) {
	position := slices.Index(s.heldBy, by)
	if position < 0 {
		return
	}
	s.heldBy = slices.Delete(s.heldBy, position, position+1)
	s.Detail = strings.Join(s.heldBy, ", ")
	if len(s.heldBy) == 0 {
		s.enter(stages.Applying, "preparing", now)
	}
}

// at copies the stage, with its open span closed.
func (s Stage) at(now time.Time) Stage {
	s.Spans = slices.Clone(s.Spans)
	if last := &s.Spans[len(s.Spans)-1]; last.To.IsZero() {
		last.To = now
	}
	return s
}

func (s Stage) start() time.Time { return s.Spans[0].From }
func (s Stage) end() time.Time   { return s.Spans[len(s.Spans)-1].To }

// eventful tells a stage that was worked on from one that was only found in order.
func (s Stage) eventful() bool { return s.Wrote || s.Waited }

// Spent adds up the time of the given activities.
func (s Stage) Spent(activities ...stages.EventType) (total time.Duration) {
	for _, span := range s.Spans {
		if slices.Contains(activities, span.Activity) {
			total += span.To.Sub(span.From)
		}
	}
	return total
}

// Own is the time that the stage was not held back by others.
func (s Stage) Own() time.Duration { return s.Spent(stages.Applying, stages.Waiting) }
