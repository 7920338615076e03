package wait

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/stackctl/stackctl/kube"
)

const (
	// Of a log, searchedLines are read, and the last tracedLines are shown with up to mostErrors from above them.
	searchedLines = 2000
	tracedLines   = 10
	mostErrors    = 3
)

// logOrWarning returns an excerpt of the stuck container's log or, if it never ran, the pod's latest warning.
func logOrWarning(ctx context.Context, view *kube.View, pod *corev1.Pod) []string {
	if log := stuckLog(ctx, view, pod); log != "" {
		return excerpt(log)
	}
	events := warningsOf(ctx, view, pod)
	if len(events) == 0 {
		return nil
	}
	// A failed probe's event quotes its output.
	warning, err := view.MaskOutput(ctx, pod.Namespace, pod.Name, events[len(events)-1].Message)
	if err != nil {
		return nil
	}
	return []string{warning}
}

// stuckLog prefers the run that crashed to the one that has only just started.
func stuckLog(ctx context.Context, view *kube.View, pod *corev1.Pod) string {
	stuck := stuckContainer(pod)
	if stuck == nil {
		return ""
	}
	if stuck.State.Terminated == nil && stuck.RestartCount > 0 {
		log, _ := view.LogTail(ctx, pod.Namespace, pod.Name, stuck.Name, searchedLines, true)
		if log != "" {
			return log
		}
	}
	log, _ := view.LogTail(ctx, pod.Namespace, pod.Name, stuck.Name, searchedLines, false)
	return log
}

type logPatterns struct{ noise, routine, severe, suspect, digits *regexp.Regexp }

var patterns = sync.OnceValue(func() logPatterns {
	return logPatterns{
		// A shell's trace, a stack's frames and a count of nought name errors without being one.
		noise: regexp.MustCompile(`^\++ |File ".*", line \d|Traceback \(most|^\s+(at|raise) |\.go:\d+ \+0x|` +
			`(?i:\b(0|no|without) (errors?|fail\w*)|(err\w*|fail\w*)"?[=:] ?(0\b|<?nil|null|none))`),
		routine: regexp.MustCompile(`\b(DEBUG|INFO|WARN|WARNING)\b|^[IW]\d{4} |level"?[=:] ?"?(debug|info|warn)`),
		severe: regexp.MustCompile(`(?i:\b(error|fatal|critical|exception|emerg)\b|\bpanic:)|` +
			`\w(Error|Exception)\b|^[EF]\d{4} `),
		suspect: regexp.MustCompile(`(?i)\b(fail|cannot|can't|could not|unable|not found|no such|unknown|invalid|` +
			`denied|refused|forbidden|unauthorized|timed out|no space|out of memory|segmentation fault|killed)`),
		digits: regexp.MustCompile(`\d+`),
	}
})

// excerpt returns the end of a log, after the lines from above it that hold errors.
func excerpt(log string) (shown []string) {
	lines := strings.Split(log, "\n")
	tail := max(0, len(lines)-tracedLines)
	chosen := errorLines(lines, tail)
	for at := tail; at < len(lines); at++ {
		chosen = append(chosen, at)
	}
	for i, at := range chosen {
		if i > 0 && at > chosen[i-1]+1 {
			shown = append(shown, "| ...")
		}
		shown = append(shown, "| "+lines[at])
	}
	return shown
}

// errorLines returns the positions, before tail, of the first error, which is often the cause, and the last ones.
func errorLines(lines []string, tail int) []int {
	p := patterns()
	// Lines that differ only in their numbers, such as the time, are repeats.
	said := map[string]bool{}
	for _, line := range lines[tail:] {
		said[p.digits.ReplaceAllString(line, "")] = true
	}
	var severe, suspect []int
	for at, line := range lines[:tail] {
		gist := p.digits.ReplaceAllString(line, "")
		switch isSevere := p.severe.MatchString(line); {
		case said[gist] || p.noise.MatchString(line):
		case isSevere && !p.routine.MatchString(line):
			severe = append(severe, at)
		case isSevere || p.suspect.MatchString(line):
			suspect = append(suspect, at)
		}
		said[gist] = true
	}
	if len(severe) > mostErrors {
		return slices.Delete(severe, 1, len(severe)-mostErrors+1)
	}
	room := min(len(suspect), mostErrors-len(severe))
	return slices.Sorted(slices.Values(append(severe, suspect[len(suspect)-room:]...)))
}
