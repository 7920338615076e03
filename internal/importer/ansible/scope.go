package ansible

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Scope holds the variables of one host. Of Jinja it knows {{ name }}, {{ name.key }} and
// {% raw %}; a value that needs more is reported, never guessed.
type Scope struct {
	variables map[string]Variable
	used      map[string]bool
}

// Names lists the variables in order.
func (s *Scope) Names() []string { return slices.Sorted(maps.Keys(s.variables)) }

// File is where the variable's value comes from.
func (s *Scope) File(name string) string { return s.variables[name].File }

// Used says whether Value has read the variable, directly or through a template.
func (s *Scope) Used(name string) bool { return s.used[name] }

// Sees says whether the definition's value is the one in this scope.
func (s *Scope) Sees(definition Variable) bool {
	own, defined := s.variables[definition.Name]
	return defined && reflect.DeepEqual(own.value, definition.value)
}

// Value evaluates a variable; one that is not defined is nil. What cannot be evaluated is
// left out, and its path, such as nova_helm_values.conf.host, maps to the reason in skipped.
func (s *Scope) Value(name string) (value any, skipped map[string]error) {
	s.used[name] = true
	e := &evaluation{scope: s, budget: 16 * maxFileSize}
	skipped = map[string]error{}
	value, err := e.value(s.variables[name].value, name, skipped)
	if err != nil {
		return nil, map[string]error{name: err}
	}
	return value, skipped
}

type evaluation struct {
	scope *Scope
	// budget, roughly in bytes, and depth end templates that multiply or contain themselves.
	budget, depth int
}

// value may drop the entries of a mapping into skipped, if that is given. A list is all or nothing.
func (e *evaluation) value(raw any, path string, skipped map[string]error) (any, error) {
	const stepCost, maxDepth = 64, 200
	e.depth++
	defer func() { e.depth-- }()
	e.budget -= stepCost
	if e.budget < 0 || e.depth > maxDepth {
		return nil, errors.New("its templates refer to each other without end")
	}
	switch raw := raw.(type) {
	case map[string]any:
		values := map[string]any{}
		for key, inner := range raw {
			value, err := e.value(inner, path+"."+key, skipped)
			switch {
			case err == nil:
				values[key] = value
			case skipped == nil:
				return nil, err
			default:
				skipped[path+"."+key] = err
			}
		}
		return values, nil
	case []any:
		list := make([]any, len(raw))
		for i, inner := range raw {
			var err error
			if list[i], err = e.value(inner, path, nil); err != nil {
				return nil, err
			}
		}
		return list, nil
	case string:
		e.budget -= len(raw)
		return e.text(raw)
	}
	return raw, nil
}

// jinja matches a raw block, a plain reference, or the start of anything else.
var jinja = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)\{% *raw *%\}(.*?)\{% *endraw *%\}\n?|\{\{\s*([A-Za-z_][\w.]*)\s*\}\}|\{[{%#]`)
})

func (e *evaluation) text(template string) (any, error) {
	if text, isVerbatim := strings.CutPrefix(template, verbatim); isVerbatim {
		return text, nil
	}
	var text strings.Builder
	done := 0
	for _, at := range jinja().FindAllStringSubmatchIndex(template, -1) {
		text.WriteString(template[done:at[0]])
		done = at[1]
		if at[2] >= 0 {
			text.WriteString(template[at[2]:at[3]])
			continue
		}
		if at[4] < 0 {
			return nil, errors.New("it needs Jinja beyond {{ name }}")
		}
		value, err := e.lookup(template[at[4]:at[5]])
		if err != nil || at[1]-at[0] == len(template) {
			return value, err
		}
		switch value.(type) {
		case string, int:
			fmt.Fprint(&text, value)
		default:
			return nil, fmt.Errorf("it puts %s, which is neither text nor an integer, into text", template[at[4]:at[5]])
		}
	}
	return text.String() + template[done:], nil
}

func (e *evaluation) lookup(reference string) (any, error) {
	keys := strings.Split(reference, ".")
	variable, found := e.scope.variables[keys[0]]
	value, err := e.value(variable.value, "", nil)
	for _, key := range keys[1:] {
		mapping, _ := value.(map[string]any)
		value, found = mapping[key]
	}
	if err == nil && !found {
		return nil, fmt.Errorf("it refers to %s, which the inventory does not define", reference)
	}
	e.scope.used[keys[0]] = true
	return value, err
}
