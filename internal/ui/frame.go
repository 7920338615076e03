package ui

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/stackctl/stackctl/stages"
)

// Screen is the terminal that frames are drawn for.
type Screen struct {
	Width, Height int
	Colour        bool
}

func mark(state stages.EventType) string {
	switch state {
	case stages.Ready:
		return "✓"
	case stages.Failed:
		return "✗"
	case stages.Applying:
		return "●"
	case stages.Waiting:
		return "○"
	case stages.Queued:
		return "·"
	}
	return "-"
}

// paint gives text the colour of a state.
func (s Screen) paint(state stages.EventType, text string) string {
	if !s.Colour {
		return text
	}
	style := ansi.Style{}.Faint()
	colours := map[stages.EventType]ansi.BasicColor{
		stages.Ready: ansi.Green, stages.Failed: ansi.Red, stages.Applying: ansi.Cyan, stages.Waiting: ansi.Yellow,
	}
	if colour, has := colours[state]; has {
		style = ansi.Style{}.ForegroundColor(colour)
	}
	return style.Styled(text)
}

func (s Screen) bar(done, total int64, width int) string {
	full := int(min(done, total) * int64(width) / max(total, 1))
	return s.paint(stages.Ready, strings.Repeat("█", full)) + s.paint(stages.Queued, strings.Repeat("░", width-full))
}

// frame draws a run in progress. Where the stages do not all fit, failures and work in hand come first.
func (s Screen) frame(t Timeline) string {
	ready := t.In(stages.Ready)
	overall := s.bar(int64(len(ready)), int64(len(t.Stages)), min(30, s.Width/3))
	lines := []string{fmt.Sprintf("%s  %s  %d/%d %s  %s", t.Command, overall,
		len(ready), len(t.Stages), t.word(stages.Ready), t.End.Sub(t.Start).Truncate(time.Second))}
	for _, download := range t.Downloads[:min(len(t.Downloads), 3)] {
		line := "↓ " + oneLine(download.String())
		if download.Total > 0 {
			line += "  " + s.bar(download.Done, download.Total, 12)
		}
		lines = append(lines, line)
	}
	if len(t.Notices) > 0 {
		latest := t.Notices[len(t.Notices)-1]
		lines = append(lines, s.paint(stages.Notice, "! "+about(latest.Stage, oneLine(latest.Message))))
	}
	slices.SortStableFunc(ready, func(a, b Stage) int { return b.end().Compare(a.end()) })
	listed := slices.Concat(
		t.In(stages.Failed), t.In(stages.Applying, stages.Waiting), ready,
		t.In(stages.Queued), t.In(stages.Blocked, stages.Cancelled),
	)
	// One row stays free, so that the terminal never scrolls.
	shown := len(listed)
	if room := s.Height - 1 - len(lines); shown > room {
		shown = max(room-1, 0)
	}
	for _, stage := range listed[:shown] {
		lines = append(lines, s.stageRow(t, stage))
	}
	if rest := (Timeline{Stages: listed[shown:]}); len(rest.Stages) > 0 {
		var counts []string
		order := []stages.EventType{
			stages.Failed, stages.Applying, stages.Waiting, stages.Ready,
			stages.Queued, stages.Blocked, stages.Cancelled,
		}
		for _, state := range order {
			if count := len(rest.In(state)); count > 0 {
				counts = append(counts, fmt.Sprint(count, " ", t.word(state)))
			}
		}
		lines = append(lines, s.paint(stages.Queued, "  and "+strings.Join(counts, ", ")))
	}
	lines = lines[:min(len(lines), max(s.Height-1, 1))]
	for i, line := range lines {
		lines[i] = ansi.Truncate(line, s.Width-1, "…")
	}
	return strings.Join(lines, "\n")
}

func (s Screen) stageRow(t Timeline, stage Stage) string {
	took, detail := stage.Own().Truncate(time.Second).String(), brief(headline(stage.Detail))
	switch stage.State {
	case stages.Ready:
		took = duration(stage.Own())
	case stages.Queued:
		detail = s.paint(stages.Queued, "after "+detail)
	}
	if stage.Own() == 0 {
		took = ""
	}
	return fmt.Sprintf("%s %-18s %s %6s  %s", s.paint(stage.State, mark(stage.State)),
		ansi.Truncate(stage.Name, 18, "…"),
		s.paint(stage.State, fmt.Sprintf("%-8s", t.word(stage.State))), took, detail)
}

// brief shortens a gate's "Kind namespace/name: reason", since a row has little room for the reason.
func brief(detail string) string {
	subject, reason, _ := strings.Cut(detail, ": ")
	words := strings.Fields(subject)
	// A kind is capitalised or, for a custom resource, has dots.
	if reason == "" || len(words) != 2 || words[0] == strings.ToLower(words[0]) && !strings.Contains(words[0], ".") {
		return detail
	}
	name := path.Base(words[1])
	if words[0] == "CustomResourceDefinition" {
		plural, _, _ := strings.Cut(name, ".")
		name = "CRD " + plural
	}
	return name + ": " + reason
}

// closing is what stays on the terminal: the stages that there is something to say of, and the notices.
func (s Screen) closing(t Timeline) string {
	const cell = 26
	var text strings.Builder
	listed := slices.DeleteFunc(t.In(stages.Ready, stages.Failed, stages.Blocked), func(stage Stage) bool {
		return stage.State == stages.Ready && !stage.eventful()
	})
	for line := range slices.Chunk(listed, max(s.Width/cell, 1)) {
		var cells []string
		for _, stage := range line {
			note := duration(stage.Own())
			if stage.State != stages.Ready {
				note = string(stage.State)
			}
			room := cell - 5 - len(note)
			cells = append(cells, fmt.Sprintf("%s %-*s %s",
				s.paint(stage.State, mark(stage.State)),
				room, ansi.Truncate(stage.Name, room, "…"), s.paint(stages.Queued, note)))
		}
		text.WriteString(strings.Join(cells, "  ") + "\n")
	}
	for _, notice := range t.Notices {
		wrapped := ansi.Wordwrap(about(notice.Stage, Printable(notice.Message)), max(s.Width-3, 20), "")
		text.WriteString("! " + strings.ReplaceAll(wrapped, "\n", "\n  ") + "\n")
	}
	return text.String()
}
