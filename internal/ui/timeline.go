package ui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stackctl/stackctl/stages"
)

// Timeline is a run at one moment.
type Timeline struct {
	Command    string
	Start, End time.Time
	Removal    bool
	Stages     []Stage
	Notices    []stages.Event
	Downloads  []Download
	// Failures are those outside any stage.
	Failures    []string
	Interrupted bool
}

// Download is a file on its way.
type Download struct {
	Name        string
	Done, Total int64
}

func (d Download) String() string {
	switch {
	case d.Total > 0:
		return fmt.Sprintf("%s: %d of %d MiB", d.Name, d.Done>>20, d.Total>>20)
	case d.Done > 0:
		return fmt.Sprintf("%s: %d MiB", d.Name, d.Done>>20)
	}
	return d.Name
}

// In lists the stages that are in one of the given states.
func (t Timeline) In(states ...stages.EventType) []Stage {
	return slices.DeleteFunc(slices.Clone(t.Stages), func(stage Stage) bool {
		return !slices.Contains(states, stage.State)
	})
}

// Eventful reports whether any stage wrote or had to wait.
func (t Timeline) Eventful() bool { return slices.ContainsFunc(t.Stages, Stage.eventful) }

func (t Timeline) failed() bool { return len(t.Failures) > 0 || len(t.In(stages.Failed)) > 0 }

// word names a state for people.
func (t Timeline) word(state stages.EventType) string {
	switch {
	case t.Removal && state == stages.Ready:
		return "removed"
	case t.Removal && state == stages.Applying:
		return "removing"
	}
	return string(state)
}

// Outcome says in one sentence how the run ended.
func (t Timeline) Outcome() string {
	took := duration(t.End.Sub(t.Start))
	var counts []string
	for _, state := range []stages.EventType{stages.Ready, stages.Failed, stages.Blocked, stages.Cancelled} {
		if count := len(t.In(state)); count > 0 && len(counts) == 0 {
			counts = append(counts, counted(count, "stage")+" "+t.word(state))
		} else if count > 0 {
			counts = append(counts, fmt.Sprint(count, " ", t.word(state)))
		}
	}
	tally := strings.TrimSuffix(": "+strings.Join(counts, ", "), ": ")
	switch {
	case t.Interrupted:
		return "Stopped after " + took + tally + "."
	case t.failed():
		return "Failed after " + took + tally + "."
	case !slices.ContainsFunc(t.Stages, func(stage Stage) bool { return stage.Wrote }):
		tally += ", nothing changed"
	}
	return "Done in " + took + tally + "."
}

// CriticalPath is the chain that decided the run's length: the stage that ended last,
// the one of its dependencies that ended last before it, and so on. It is listed first to last.
func (t Timeline) CriticalPath() (path []Stage) {
	candidates := t.In(stages.Ready, stages.Failed, stages.Cancelled)
	candidates = slices.DeleteFunc(candidates, func(stage Stage) bool {
		return stage.State == stages.Cancelled && stage.Own() == 0
	})
	slices.SortStableFunc(candidates, func(a, b Stage) int { return a.end().Compare(b.end()) })
	for _, stage := range slices.Backward(candidates) {
		// The stages in the cluster are planned once those on the nodes have ended, and have no edges to them.
		if len(path) == 0 || slices.Contains(path[0].edges, stage.Name) || stage.end().Before(path[0].start()) {
			path = slices.Insert(path, 0, stage)
		}
	}
	return path
}

func namesOf(list []Stage) (names []string) {
	for _, stage := range list {
		names = append(names, stage.Name)
	}
	return names
}
