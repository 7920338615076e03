// Package ui prints a run's events and a cluster's reports.
package ui

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/stackctl/stackctl/stages"
)

// JSON prints one event per line.
func JSON(out io.Writer) stages.Sink {
	encoder := json.NewEncoder(out)
	return func(event stages.Event) { _ = encoder.Encode(event) }
}

// Plain prints a line for each milestone, wait and notice and, if verbose, for each write.
func Plain(out io.Writer, verbose bool) stages.Sink {
	return func(event stages.Event) {
		if event.Type == stages.Planned || !verbose && (event.Type == stages.Changed || event.Type == stages.Queued) {
			return
		}
		_, _ = fmt.Fprintf(out, "%s %-22s %-9s %s\n", event.Time.Format("15:04:05.000"), event.Stage, event.Type, event.Message+strings.Join(event.Waits, ", "))
	}
}
