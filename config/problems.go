package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// maxProblems keeps the report on a hopeless file short and quick.
const maxProblems = 100

// Problem is one mistake in a file. Load joins all that it finds into one error.
type Problem struct {
	File string
	Line int
	// Key looks like stages.nova.needs[0]. It is empty for a fault of the whole file.
	Key     string
	Message string
}

func (p Problem) Error() string {
	text := p.Message
	if p.Key != "" {
		text = p.Key + ": " + text
	}
	if p.File == "" {
		return text
	}
	return fmt.Sprintf("%s:%d: %s", p.File, p.Line, text)
}

// Problem reports a mistake that is found after loading, at the file and line that set key.
func (s *Stack) Problem(key, format string, args ...any) error {
	p := problems{positions: s.positions}
	p.add(key, format, args...)
	return p.found[0]
}

type position struct {
	file string
	line int
}

// problems collects mistakes, and remembers where each key was last written.
type problems struct {
	positions map[string]position
	found     []Problem
}

func newProblems(file string) *problems {
	return &problems{positions: map[string]position{"": {file, 1}}}
}

// add reports a mistake at key, such as "nodes[0].address". A key that no file
// sets is reported at its nearest parent that one does.
func (p *problems) add(key, format string, args ...any) {
	// A value that could not be read is empty now, and would only be reported twice.
	if slices.ContainsFunc(p.found, func(f Problem) bool { return f.Key == key }) {
		return
	}
	parent := key
	for parent != "" && !p.written(parent) {
		parent = parent[:max(strings.LastIndexAny(parent, ".["), 0)]
	}
	p.addAt(p.positions[parent], key, format, args...)
}

func (p *problems) addAt(at position, key, format string, args ...any) {
	if !p.full() {
		p.found = append(p.found, Problem{at.file, at.line, key, fmt.Sprintf(format, args...)})
	}
}

// written says whether any file sets key.
func (p *problems) written(key string) bool {
	_, ok := p.positions[key]
	return ok
}

func (p *problems) full() bool { return len(p.found) >= maxProblems }

func (p *problems) err() error {
	slices.SortStableFunc(p.found, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	var errs []error
	for _, problem := range slices.Compact(p.found) {
		errs = append(errs, problem)
	}
	if p.full() {
		errs = append(errs, fmt.Errorf("stopped after %d problems", maxProblems))
	}
	return errors.Join(errs...)
}

// Suggest returns `; did you mean "x"?` for the candidate that word most likely misspells, or nothing.
func Suggest(word string, candidates []string) string {
	const longestName = 100
	if len(word) > longestName {
		return ""
	}
	best, limit := "", max(2, len(word)/3)+1
	for _, candidate := range candidates {
		a, b := strings.ToLower(word), strings.ToLower(candidate)
		distance := levenshtein.ComputeDistance(a, b)
		if len(a) >= 4 && strings.HasPrefix(b, a) {
			distance = min(distance, 2)
		}
		if distance < limit && distance < len(word) {
			best, limit = candidate, distance
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}

func child(key, name string) string {
	if key == "" {
		return name
	}
	return key + "." + name
}

func item(key string, index int) string { return fmt.Sprintf("%s[%d]", key, index) }
