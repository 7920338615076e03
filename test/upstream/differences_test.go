//go:build upstream

package upstream

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

var update = flag.Bool("update", false, "rewrite the table of differences in docs/atmosphere.md")

// difference is one way in which our cloud is not Atmosphere's.
type difference struct{ id, detail string }

// deliberate is an entry under testdata/differences.
type deliberate struct {
	What, Why string
	Match     []string
}

func readDeliberate(t *testing.T) []deliberate {
	t.Helper()
	files, err := filepath.Glob("testdata/differences/*.yaml")
	check(t, err)
	var all []deliberate
	for _, file := range files {
		decoder := yaml.NewDecoder(bytes.NewReader(readFile(t, file)))
		decoder.KnownFields(true)
		var entries []deliberate
		if err := decoder.Decode(&entries); err != nil {
			t.Fatalf("%s: %v", file, err)
		}
		for _, entry := range entries {
			if entry.What == "" || entry.Why == "" || len(entry.Match) == 0 {
				t.Fatalf("%s: every entry needs what, why and match: %+v", file, entry)
			}
		}
		all = append(all, entries...)
	}
	return all
}

// requireDeliberate fails for each difference that is not listed, and returns the patterns that matched none.
func requireDeliberate(t *testing.T, differences []difference) (unused []string) {
	t.Helper()
	syntax := strings.NewReplacer(`\*`, ".*", `\{`, "(", `\}`, ")", ",", "|")
	unlisted := slices.Clone(differences)
	for _, entry := range readDeliberate(t) {
		for _, pattern := range entry.Match {
			expression, err := regexp.Compile("^" + syntax.Replace(regexp.QuoteMeta(pattern)) + "$")
			check(t, err)
			matches := func(d difference) bool { return expression.MatchString(d.id) }
			if !slices.ContainsFunc(differences, matches) {
				unused = append(unused, pattern)
			}
			unlisted = slices.DeleteFunc(unlisted, matches)
		}
	}
	slices.SortFunc(unlisted, func(a, b difference) int { return strings.Compare(a.id, b.id) })
	for _, d := range unlisted {
		t.Errorf("%s: %s", d.id, d.detail)
	}
	return unused
}

func TestThePageForAtmosphereUsersListsEveryDeliberateDifference(t *testing.T) {
	const page, heading = "../../docs/atmosphere.md", "| Difference | Why |\n|---|---|\n"
	text := string(readFile(t, page))
	before, rest, found := strings.Cut(text, heading)
	if !found {
		t.Fatalf("%s has no table of differences", page)
	}
	var table strings.Builder
	for _, entry := range readDeliberate(t) {
		fmt.Fprintf(&table, "| %s | %s |\n", strings.TrimSpace(entry.What), strings.TrimSpace(entry.Why))
	}
	current := before + heading + table.String() + regexp.MustCompile(`^(\|.*\n)*`).ReplaceAllString(rest, "")
	if *update {
		check(t, os.WriteFile(page, []byte(current), 0o644))
	} else if current != text {
		t.Errorf("%s is behind testdata/differences: run make differences", page)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	check(t, err)
	return content
}
