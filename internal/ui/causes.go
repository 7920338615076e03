package ui

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/stackctl/stackctl/internal/diagnose"
)

const (
	mostCauses      = 8
	longestEvidence = 300
)

// Causes lists the first of a diagnosis's causes. A pod's log is quoted in them, so they are defused.
func Causes(causes []diagnose.Cause) string {
	if len(causes) == 0 {
		return "No likely cause was found.\n"
	}
	var text strings.Builder
	text.WriteString("Likely causes, the likeliest first:\n")
	for i, cause := range causes[:min(len(causes), mostCauses)] {
		if cause.Alike > 0 {
			cause.Summary += fmt.Sprintf(" (and %d more like it)", cause.Alike)
		}
		fmt.Fprintf(&text, "%2d. %s\n", i+1, oneLine(cause.Summary))
		if cause.Evidence != "" {
			text.WriteString("    | " + ansi.Truncate(headline(cause.Evidence), longestEvidence, "…") + "\n")
		}
		if cause.Advice != "" {
			text.WriteString("    " + cause.Advice + "\n")
		}
	}
	if len(causes) > mostCauses {
		fmt.Fprintf(&text, "The archive's causes.json has %d more.\n", len(causes)-mostCauses)
	}
	return defuse(text.String())
}
