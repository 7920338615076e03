// Package ui prints a run's events and a cluster's reports.
package ui

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/stackctl/stackctl/stages"
)

// Run gathers a command's events into what every view shows. It is safe for concurrent use.
type Run struct {
	mu       sync.Mutex
	timeline Timeline
	index    map[string]int
}

// NewRun starts the record of a command. In a removal, ready means gone.
func NewRun(command string, start time.Time, removal bool) *Run {
	return &Run{timeline: Timeline{Command: command, Start: start, Removal: removal}, index: map[string]int{}}
}

// Record takes the next event, and returns its stage as it now stands.
func (r *Run) Record(event stages.Event) Stage {
	r.mu.Lock()
	defer r.mu.Unlock()
	t := &r.timeline
	if event.Type == stages.Planned {
		r.index[event.Stage] = len(t.Stages)
		t.Stages = append(t.Stages, Stage{Name: event.Stage, edges: event.Waits})
	}
	position, planned := r.index[event.Stage]
	switch {
	case event.Type == stages.Notice:
		same := func(said stages.Event) bool { return said.Stage == event.Stage && said.Message == event.Message }
		if !slices.ContainsFunc(t.Notices, same) {
			t.Notices = append(t.Notices, event)
		}
	case event.Stage == "" && event.Type == stages.Failed:
		t.Failures = append(t.Failures, event.Message)
	case event.Type == stages.Cancelled:
		t.Interrupted = true
	}
	if !planned {
		return Stage{Name: event.Stage}
	}
	t.Stages[position].take(event)
	if event.Type == stages.Ready {
		for i := range t.Stages {
			t.Stages[i].release(event.Stage, event.Time)
		}
	}
	return t.Stages[position].at(event.Time)
}

// Downloading shows a download until end is called. Its progress takes a total of 0 or less as unknown.
func (r *Run) Downloading(name string) (progress func(done, total int64), end func()) {
	update := func(change func(others []Download) []Download) {
		r.mu.Lock()
		defer r.mu.Unlock()
		named := func(d Download) bool { return d.Name == name }
		r.timeline.Downloads = change(slices.DeleteFunc(r.timeline.Downloads, named))
	}
	progress = func(done, total int64) {
		update(func(others []Download) []Download { return append(others, Download{name, done, total}) })
	}
	return progress, func() { update(func(others []Download) []Download { return others }) }
}

// At returns the run as it stands at the given time, which is no earlier than its last event.
func (r *Run) At(now time.Time) Timeline {
	r.mu.Lock()
	defer r.mu.Unlock()
	t := r.timeline
	t.End, t.Stages = now, slices.Clone(t.Stages)
	t.Downloads = slices.SortedFunc(slices.Values(t.Downloads), func(a, b Download) int {
		return strings.Compare(a.Name, b.Name)
	})
	for i, stage := range t.Stages {
		t.Stages[i] = stage.at(now)
	}
	return t
}
