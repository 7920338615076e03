package ui

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/stackctl/stackctl/stack"
)

// Plan lists each stage's changes.
func Plan(reports []stack.Report) string {
	var text strings.Builder
	changes, stages := 0, 0
	for _, report := range reports {
		if len(report.Changes) == 0 {
			continue
		}
		changes, stages = changes+len(report.Changes), stages+1
		text.WriteString(report.Stage + "\n")
		for _, change := range report.Changes {
			line := fmt.Sprintf("  %-8s %s", change.Verb, change.Subject)
			if change.Note != "" {
				line += " (" + change.Note + ")"
			}
			if change.Drift {
				line += " (drift)"
			}
			text.WriteString(line + "\n")
			for diffLine := range strings.Lines(change.Diff) {
				text.WriteString("      " + diffLine)
			}
		}
	}
	if changes == 0 {
		return "No changes.\n"
	}
	return fmt.Sprintf("%s\n%s in %s.\n", text.String(), counted(changes, "change"), counted(stages, "stage"))
}

func counted(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

// Status is a table of the stages' health, version and drift.
func Status(reports []stack.Report) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "STAGE\tHEALTH\tVERSION\tDRIFT\tREASON")
	for _, report := range reports {
		explanation := strings.Join(strings.Fields(report.Reason+" "+report.Error), " ")
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n",
			report.Stage, report.Health, report.Version, driftOf(report), explanation)
	}
	_ = table.Flush()
	return text.String()
}

func driftOf(report stack.Report) string {
	drifted := 0
	for _, change := range report.Changes {
		if change.Drift {
			drifted++
		}
	}
	switch {
	case report.Error != "":
		return "unknown"
	case drifted > 0:
		return counted(drifted, "object")
	case len(report.Changes) > 0:
		return "config not applied"
	case report.Health == stack.Healthy || report.Health == stack.Unhealthy:
		return "none"
	}
	return ""
}
