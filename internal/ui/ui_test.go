package ui

import (
	"context"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"github.com/stackctl/stackctl/stages"
)

func second(n int) time.Time { return time.Unix(1e9+int64(n), 0) }

func event(at int, stage string, what stages.EventType, message string, waits ...string) stages.Event {
	return stages.Event{Time: second(at), Stage: stage, Type: what, Message: message, Waits: waits}
}

// story is a run on the nodes, then one in the cluster in which api fails with the given text.
func story(failure string) []stages.Event {
	return []stages.Event{
		event(0, "host", stages.Planned, ""), event(0, "host", stages.Applying, "packages"), event(5, "host", stages.Ready, ""),
		event(6, "db", stages.Planned, ""), event(6, "cache", stages.Planned, ""),
		event(6, "api", stages.Planned, "", "db", "cache"), event(6, "web", stages.Planned, "", "api"),
		event(7, "api", stages.Queued, "", "db", "cache"), event(7, "web", stages.Queued, "", "api"),
		event(7, "db", stages.Applying, "db"), event(8, "db", stages.Waiting, "Job data/init: has not completed"),
		event(9, "cache", stages.Ready, ""), event(20, "db", stages.Ready, ""),
		event(21, "api", stages.Applying, "api"), event(23, "api", stages.Applied, ""), event(23, "api", stages.Notice, failure),
		event(30, "api", stages.Failed, failure), event(30, "web", stages.Blocked, "blocked by api", "api"),
	}
}

func play(events []stages.Event, lines *Lines) Timeline {
	run := NewRun("stackctl up", second(0), false)
	for _, event := range events {
		if stage := run.Record(event); lines != nil {
			lines.Run = run
			lines.Show(event, stage)
		}
	}
	return run.At(events[len(events)-1].Time)
}

func says(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("no %q in:\n%s", phrase, text)
		}
	}
}

func TestTimeIsSplitAndTheCriticalPathCrossesBothRuns(t *testing.T) {
	timeline := play(story("broken"), nil)
	api := timeline.In(stages.Failed)[0]
	if got := fmt.Sprint(api.Spent(stages.Queued), api.Spent(stages.Applying), api.Spent(stages.Waiting)); got != "14s 3s 7s" {
		t.Errorf("api was blocked, applying and waiting for %s", got)
	}
	if got := namesOf(timeline.CriticalPath()); !slices.Equal(got, []string{"host", "db", "api"}) {
		t.Errorf("the critical path is %v", got)
	}
	says(t, timeline.Outcome(), "Failed after 30.0s: 3 stages ready, 1 failed, 1 blocked.")
}

func TestLinesLeaveOutAStageThatWasInOrder(t *testing.T) {
	var out strings.Builder
	play(story("broken"), &Lines{Out: &out})
	says(t, out.String(), "ready     in 14.0s", "failed    broken", "blocked   by api")
	if strings.Contains(out.String(), "cache") {
		t.Errorf("an unchanged stage is mentioned:\n%s", &out)
	}
	says(t, heartbeat(play(story("")[:12], nil)), "2 of 5 ready and 2 queued", "db (3.0s): Job data/init: has not completed")
}

func TestNoTextBecomesAWorkflowCommand(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"::", ":", "#", "##[", "[", "\n", "\r", " ", "\u00a0", "\x1b[0m", "\x00", "%0A", "warning::x"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(pieces).Draw(t, "text"), "")
		var out, stream strings.Builder
		play(story(text), &Lines{Out: Defused(&out), Commands: &out})
		_, _ = fmt.Fprintln(Defused(&out), text)
		JSON(&stream)(event(0, "api", stages.Failed, text))
		var commands []string
		for line := range strings.FieldsFuncSeq(out.String()+stream.String(), func(r rune) bool { return r == '\n' || r == '\r' }) {
			if strings.Contains(line, "##[") {
				t.Fatalf("an old-style command in %q", line)
			}
			if rest, isCommand := strings.CutPrefix(strings.TrimSpace(line), "::"); isCommand {
				name, _, _ := strings.Cut(rest, "::")
				commands = append(commands, name)
			}
		}
		if got := strings.Join(commands, ","); got != strings.Repeat("group,endgroup,", 3)+"error title=stackctl api failed" {
			t.Fatalf("the commands are %s", got)
		}
		var decoded stages.Event
		if err := json.Unmarshal([]byte(stream.String()), &decoded); err != nil || decoded.Message != text {
			t.Fatalf("the stream carries %q: %v", decoded.Message, err)
		}
	})
}

func TestReportsKeepAFailureAsText(t *testing.T) {
	timeline := play(append(story("</pre><script>\x00]]>\n\n# x"), event(31, "", stages.Cancelled, "")), nil)
	page, err := Report(timeline)
	junit, junitErr := JUnit(timeline)
	var parsed struct {
		Suite junitSuite `xml:"testsuite"`
	}
	if err := errors.Join(err, junitErr, xml.Unmarshal(junit, &parsed)); err != nil {
		t.Fatal(err)
	}
	if suite := parsed.Suite; fmt.Sprint(suite.Tests, suite.Failures, suite.Skipped, suite.Errors) != "6 1 1 1" || suite.Cases[3].Failure.Message != "</pre><script>]]>" {
		t.Errorf("unexpected JUnit:\n%s", junit)
	}
	says(t, string(page), "&lt;script&gt;", "It blocked web.", "left: 64.52%; width: 9.68%")
	if all := string(page) + JobSummary(timeline); strings.Contains(all, "<script") || strings.Contains(JobSummary(timeline), "\n# x") {
		t.Errorf("a message became markup:\n%s", all)
	}
}

func TestAFrameFitsItsScreen(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		screen := Screen{Width: rapid.IntRange(2, 120).Draw(t, "width"), Height: rapid.IntRange(2, 30).Draw(t, "height"), Colour: rapid.Bool().Draw(t, "colour")}
		events := story(rapid.String().Draw(t, "failure") + "\x1b[31m界")
		for i := range rapid.IntRange(0, 40).Draw(t, "stages") {
			events = append(events, event(30, fmt.Sprint("stage-", i), stages.Planned, ""))
		}
		timeline := play(events, nil)
		timeline.Downloads = []Download{{"image", 9, 4}}
		frame := screen.frame(timeline)
		lines := strings.Split(frame, "\n")
		tooWide := slices.ContainsFunc(lines, func(line string) bool { return ansi.StringWidth(line) >= screen.Width })
		if tooWide || len(lines) >= screen.Height || !screen.Colour && strings.Contains(frame, "\x1b") {
			t.Fatalf("%q", frame)
		}
	})
}

func TestAFrameShowsDownloadsUntilTheyEnd(t *testing.T) {
	run, screen := NewRun("stackctl up", second(0), false), Screen{Width: 80, Height: 24}
	progress, end := run.Downloading("cirros.img")
	progress(5<<20, 20<<20)
	says(t, screen.frame(run.At(second(1))), "↓ cirros.img: 5 of 20 MiB  ███░░░░░░░░░")
	if end(); strings.Contains(screen.frame(run.At(second(2))), "cirros") {
		t.Error("a finished download is still shown")
	}
}

func TestWelcomeAsksOnlyForMissingRecords(t *testing.T) {
	welcome := Welcome{Domain: "a.test", Address: "192.0.2.1", Hosts: map[string]string{
		"dashboard": "console.b.test", "identity": "identity.a.test", "image": "image.a.test", "volume": "known.c.test",
	}}
	welcome.Resolve(t.Context(), func(_ context.Context, name string) ([]string, error) {
		if name == "known.c.test" {
			return []string{"192.0.2.1"}, nil
		}
		return nil, errors.New("no such host")
	})
	says(t, welcome.String(), "https://console.b.test", "*.a.test.  A  192.0.2.1", "console.b.test.  A  192.0.2.1")
	if records := strings.Count(welcome.String(), "  A  "); records != 2 {
		t.Errorf("%d records in:\n%s", records, welcome)
	}
}
