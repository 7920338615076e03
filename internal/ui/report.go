package ui

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"
	"slices"
	"time"

	"github.com/stackctl/stackctl/stages"
)

//go:embed report.html
var reportPage string

// Report is the run as one page that loads nothing else.
func Report(t Timeline) ([]byte, error) {
	length := max(t.End.Sub(t.Start), time.Millisecond)
	critical := namesOf(t.CriticalPath())
	share := func(d time.Duration) string { return fmt.Sprintf("%.2f%%", 100*d.Seconds()/length.Seconds()) }
	page, err := template.New("report").Funcs(template.FuncMap{
		"duration": duration, "printable": Printable, "mark": mark, "word": t.word, "share": share, "failed": t.failed,
		"since":    func(at time.Time) time.Duration { return at.Sub(t.Start) },
		"critical": func(stage Stage) bool { return slices.Contains(critical, stage.Name) },
		"ticks":    func() []time.Duration { return ticks(length) },
		"blocks":   t.blockedBy, "ended": Stage.end,
	}).Parse(reportPage)
	if err != nil {
		return nil, err
	}
	t.Stages = slices.SortedStableFunc(slices.Values(t.Stages), func(a, b Stage) int { return a.end().Compare(b.end()) })
	var text bytes.Buffer
	err = page.Execute(&text, t)
	return text.Bytes(), err
}

// ticks are round times for the axis, clear of its right end.
func ticks(length time.Duration) (marks []time.Duration) {
	step := 100 * time.Millisecond
	for _, longer := range []float64{.2, .5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600} {
		if length > 8*step {
			step = time.Duration(longer * float64(time.Second))
		}
	}
	for at := time.Duration(0); at < length*93/100; at += step {
		marks = append(marks, at)
	}
	return marks
}

// blockedBy lists the stages that a failed one kept from finishing, directly or not.
func (t Timeline) blockedBy(failed Stage) []string {
	chain := []string{failed.Name}
	for i := 0; i < len(chain); i++ {
		for _, stage := range t.In(stages.Blocked) {
			if slices.Contains(stage.Events[len(stage.Events)-1].Waits, chain[i]) {
				chain = append(chain, stage.Name)
			}
		}
	}
	return chain[1:]
}
