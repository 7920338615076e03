package ui

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/stackctl/stackctl/stages"
)

const (
	firstBeat = 10 * time.Second
	laterBeat = 30 * time.Second
)

// Lines shows a run as plain lines, for a log. It is safe for concurrent use.
type Lines struct {
	Out io.Writer
	Run *Run
	// Verbose prints every event.
	// Otherwise a stage gets a line when it starts to write, when it first waits and when it ends.
	Verbose bool
	// Commands, if set, receives GitHub Actions' workflow commands: a group for each stage, and annotations.
	Commands io.Writer

	mu sync.Mutex
}

// Show prints an event, given its stage as Run.Record returned it.
func (l *Lines) Show(event stages.Event, stage Stage) {
	l.mu.Lock()
	defer l.mu.Unlock()
	shown := event.Type != stages.Planned && l.Verbose
	switch event.Type {
	case stages.Applying, stages.Waiting:
		first := slices.IndexFunc(stage.Events, func(earlier stages.Event) bool { return earlier.Type == event.Type })
		shown = shown || first == len(stage.Events)-1
	case stages.Ready:
		shown = shown || stage.eventful()
	case stages.Notice, stages.Blocked:
		shown = true
	case stages.Failed:
		// The command ends by printing a failure outside any stage.
		shown = event.Stage != ""
	}
	if ended := event.Type == stages.Ready || event.Type == stages.Failed; shown && ended && l.Commands != nil {
		l.group(event, stage)
	} else if shown {
		l.print(l.describe(event, stage))
	}
	if l.Commands != nil {
		l.annotate(event)
	}
}

func (l *Lines) describe(event stages.Event, stage Stage) string {
	detail := oneLine(event.Message)
	switch event.Type {
	case stages.Ready:
		detail = "in " + duration(stage.Own())
	case stages.Failed:
		detail = headline(event.Message)
	case stages.Blocked:
		detail = "by " + strings.Join(event.Waits, ", ")
	case stages.Queued:
		detail += strings.Join(event.Waits, ", ")
	}
	state := Timeline{Removal: l.Run.timeline.Removal}.word(event.Type)
	if detail == state {
		detail = ""
	}
	return row(event.Time, event.Stage, state, detail)
}

func row(at time.Time, stage, state, detail string) string {
	return strings.TrimSpace(fmt.Sprintf("%s %-22s %-9s %s", at.Format(time.TimeOnly), stage, state, detail))
}

func (l *Lines) print(line string) { _, _ = fmt.Fprintln(l.Out, line) }

// Beat says what is still awaited, now and then, until the context ends.
func (l *Lines) Beat(ctx context.Context) {
	for pause := firstBeat; ; pause = min(2*pause, laterBeat) {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
			l.mu.Lock()
			l.print(heartbeat(l.Run.At(time.Now())))
			l.mu.Unlock()
		}
	}
}

func heartbeat(t Timeline) string {
	lines := []string{fmt.Sprintf("%s after %s, %d of %d %s and %d queued; still waiting for:",
		t.End.Format(time.TimeOnly),
		duration(t.End.Sub(t.Start)), len(t.In(stages.Ready)), len(t.Stages), t.word(stages.Ready), len(t.In(stages.Queued)))}
	for _, download := range t.Downloads {
		lines = append(lines, "the download of "+oneLine(download.String()))
	}
	for _, stage := range t.In(stages.Applying, stages.Waiting) {
		lines = append(lines, fmt.Sprintf("%s (%s): %s", stage.Name, duration(stage.Own()), oneLine(stage.Detail)))
	}
	if len(lines) == 1 {
		lines = append(lines, "the cluster")
	}
	return strings.Join(lines, "\n           ")
}
