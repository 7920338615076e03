package charts

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v3/pkg/chart"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
)

// Helm's engine lets nobody replace a template function but lookup. So, to repeat a rendering with chosen random
// values, each call that makes one is sent through a template that hands the value to lookup, under this API.
const diceAPI = "stackctl.io/dice"

const randomFunctions = "randAlphaNum|randAlpha|randNumeric|randAscii|randBytes|genPrivateKey|uuidv4"

var syntax = sync.OnceValue(func() (patterns struct{ action, word *regexp.Regexp }) {
	const literal = `"(?:[^"\\\n]|\\.)*"|` + "`[^`]*`" + `|/\*(?s:.*?)\*/`
	patterns.action = regexp.MustCompile(`\{\{(?:` + literal + `|[^}])*\}\}`)
	patterns.word = regexp.MustCompile(literal + `|[$.\w]+`)
	return patterns
})

// dice number the random values of one rendering.
type dice struct {
	dynamic.NamespaceableResourceInterface
	// loaded replace the first values.
	loaded []string
	thrown []string
}

// Get is lookup's call. The name is the value, after one letter that keeps it from being empty.
func (d *dice) Get(
	_ context.Context, name string, _ metav1.GetOptions, _ ...string,
) (*unstructured.Unstructured, error) {
	value := name[1:]
	if turn := len(d.thrown); turn < len(d.loaded) {
		value = d.loaded[turn]
	}
	d.thrown = append(d.thrown, value)
	return &unstructured.Unstructured{Object: map[string]any{"value": value}}, nil
}

func throwsDice(loaded *chart.Chart) bool {
	return slices.ContainsFunc(templatesOf(loaded), func(template *chart.File) bool {
		return slices.ContainsFunc(strings.Split(randomFunctions, "|"), func(function string) bool {
			return strings.Contains(string(template.Data), function)
		})
	})
}

// showDice rewrites the templates of a loaded chart so that their random values pass through lookup.
func showDice(loaded *chart.Chart) {
	calls, definitions := map[string]string{}, ""
	for function := range strings.SplitSeq(randomFunctions, "|") {
		call, argument := fmt.Sprintf(`include "stackctl.%s"`, function), "."
		if function == "uuidv4" {
			call, argument = "("+call+" 0)", ""
		}
		calls[function] = call
		definitions += fmt.Sprintf(
			`{{ define "stackctl.%s" }}{{ (lookup %q "" "" (print "v" (%[1]s %[3]s))).value }}{{ end }}`,
			function, diceAPI, argument)
	}
	reroute := func(word string) string {
		if call, random := calls[word]; random {
			return call
		}
		return word
	}
	for _, template := range templatesOf(loaded) {
		template.Data = []byte(syntax().action.ReplaceAllStringFunc(string(template.Data), func(action string) string {
			return syntax().word.ReplaceAllStringFunc(action, reroute)
		}))
	}
	loaded.Templates = append(loaded.Templates, &chart.File{Name: "templates/_stackctl.tpl", Data: []byte(definitions)})
}
