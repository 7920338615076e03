// Package redact keeps secrets out of all output. A Redactor learns them from the config and from objects, and
// masks them in text, in objects and in diffs.
package redact

import (
	"maps"
	"slices"
	"sync"

	"github.com/stackctl/stackctl/internal/redact/pattern"
)

// Mask stands in for a secret.
const Mask = "***"

// shortest is the least that is masked by its value: anything shorter would blank out ordinary words.
const shortest = 5

// certainty decides what becomes of a value that is also a word, or the name of an object.
type certainty int

const (
	// possible is a word or a number in a Secret. It is masked where it is a whole value.
	possible certainty = iota + 1
	// probable is any other value in a Secret. Like a possible one, it is not masked if an object has that name.
	probable
	// certain is a value that was generated, declared or named as a secret.
	certain
)

// Redactor masks secrets. The zero value knows none, and it is safe for concurrent use.
type Redactor struct {
	mu     sync.Mutex
	values map[string]certainty
	names  map[string]bool
	// compiled is nil when it is out of date.
	compiled *matcher
}

// Add makes secrets known.
func (r *Redactor) Add(secrets ...string) {
	for _, secret := range secrets {
		r.add(secret, certain)
	}
}

func (r *Redactor) add(value string, level certainty) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(value) < shortest || r.values[value] >= level {
		return
	}
	if r.values == nil {
		r.values = map[string]certainty{}
	}
	r.values[value], r.compiled = level, nil
}

// addNames makes known what objects are called, which output must go on showing.
func (r *Redactor) addNames(names ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.names == nil {
		r.names = map[string]bool{}
	}
	for _, name := range names {
		if !r.names[name] && r.values[name] > 0 {
			r.compiled = nil
		}
		r.names[name] = true
	}
}

func (r *Redactor) clone() *Redactor {
	r.mu.Lock()
	defer r.mu.Unlock()
	return &Redactor{values: maps.Clone(r.values), names: maps.Clone(r.names), compiled: r.compiled}
}

func (r *Redactor) matcher() *matcher {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.compiled == nil {
		r.compiled = compile(r.values, r.names)
	}
	return r.compiled
}

// Redact masks the known secrets, plain, folded, quoted or encoded, and what can only be a secret: keys, tokens and
// the credentials in URLs.
func (r *Redactor) Redact(text string) string { return r.matcher().mask(text) }

// maskSpans replaces parts of a text, which may overlap.
func maskSpans(text string, spans []pattern.Span) string {
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b pattern.Span) int { return a.Start - b.Start })
	var masked []byte
	done := 0
	for i, span := range spans {
		if i == 0 || span.Start > done {
			masked = append(append(masked, text[done:span.Start]...), Mask...)
		}
		done = max(done, span.End)
	}
	return string(masked) + text[done:]
}
