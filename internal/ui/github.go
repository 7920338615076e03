package ui

import (
	"fmt"
	"html"
	"io"
	"strings"

	"github.com/stackctl/stackctl/stages"
)

// Defused returns a writer of whole lines in which GitHub's runner finds no workflow command.
func Defused(out io.Writer) io.Writer { return defuser{out} }

type defuser struct{ out io.Writer }

func (d defuser) Write(text []byte) (int, error) {
	_, err := io.WriteString(d.out, defuse(string(text)))
	return len(text), err
}

// defuse breaks both forms of command: :: after any space at the start of a line, and ##[ anywhere.
func defuse(text string) string {
	var safe strings.Builder
	for line := range strings.Lines(Printable(text)) {
		if strings.HasPrefix(strings.TrimSpace(line), "::") {
			line = strings.Replace(line, "::", `\::`, 1)
		}
		safe.WriteString(strings.ReplaceAll(line, "##[", `##\[`))
	}
	return safe.String()
}

func (l *Lines) command(name, data string) {
	_, _ = fmt.Fprintf(l.Commands, "::%s::%s\n", name, strings.NewReplacer("%", "%25", "\n", "%0A").Replace(defuse(data)))
}

// group folds a stage's whole story under its last line. Stages overlap and groups cannot, so it is written at the end.
func (l *Lines) group(last stages.Event, stage Stage) {
	l.command("group", l.describe(last, stage))
	for _, event := range stage.Events[1:] {
		l.print(l.describe(event, stage))
	}
	l.command("endgroup", "")
}

func (l *Lines) annotate(event stages.Event) {
	// A stage's name is a DNS label, so it needs no escaping.
	if event.Type == stages.Failed {
		l.command("error title="+strings.TrimSpace("stackctl "+event.Stage)+" failed", event.Message)
	}
}

// JobSummary is the run in GitHub's Markdown.
func JobSummary(t Timeline) string {
	var text strings.Builder
	fmt.Fprintf(&text, "### %s\n\n%s\n\n", t.Command, t.Outcome())
	// Markdown leaves what is in a pre element alone.
	quote := func(message string) {
		fmt.Fprintf(&text, "<pre>%s</pre>\n\n", strings.ReplaceAll(html.EscapeString(Printable(message)), "\n", "&#10;"))
	}
	for _, failure := range t.Failures {
		quote(failure)
	}
	for _, stage := range t.In(stages.Failed) {
		quote(about(stage.Name, stage.Detail))
	}
	if path := t.CriticalPath(); len(path) > 0 {
		fmt.Fprintf(&text, "Critical path: %s\n\n", strings.Join(namesOf(path), " → "))
		text.WriteString("| Stage | Result | Applying | Waiting | Blocked |\n|---|---|--:|--:|--:|\n")
		for _, stage := range t.Stages {
			fmt.Fprintf(&text, "| %s | %s %s | %s | %s | %s |\n", stage.Name, mark(stage.State), t.word(stage.State),
				duration(stage.Spent(stages.Applying)), duration(stage.Spent(stages.Waiting)), duration(stage.Spent(stages.Queued)))
		}
		text.WriteString("\n")
	}
	for _, notice := range t.Notices {
		quote(about(notice.Stage, notice.Message))
	}
	return text.String()
}
