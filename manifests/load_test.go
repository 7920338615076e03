package manifests

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func asYAML(name string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\n"
}

func asJSON(name string) string {
	return `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"` + name + `"}}` + "\n"
}

func asUTF16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

// tree maps names to contents, or to "-> target" for a link.
type tree map[string]string

func (files tree) read(t *testing.T) (names, notices string, err error) {
	t.Chdir(t.TempDir())
	for name, content := range files {
		err := os.MkdirAll(filepath.Dir(name), 0o755)
		if target, isLink := strings.CutPrefix(content, "-> "); err == nil && isLink {
			err = os.Symlink(target, name)
		} else if err == nil {
			err = os.WriteFile(name, []byte(content), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	objects, noticed, err := Read("m")
	return namesOf(objects), strings.Join(noticed, "\n"), err
}

func namesOf(objects []Object) string {
	var names []string
	for _, object := range objects {
		names = append(names, object.GetName())
	}
	return strings.Join(names, " ")
}

func TestEveryObjectIsRead(t *testing.T) {
	a, b := asYAML("a"), asYAML("b")
	both, stream := a+"---\n"+b, asJSON("a")+asJSON("b")
	const list = "apiVersion: v1\nkind: List\nitems:\n"
	const typed = "{apiVersion: v1, kind: SecretList, items: [metadata: {name: a}, metadata: {name: b}]}"
	nested := list + "- " + asJSON("a") + "- {apiVersion: v1, kind: List, items: [" + asJSON("b") + "]}"
	for name, files := range map[string]tree{
		"UTF-16":        {"m/x.yaml": asUTF16(strings.ReplaceAll(both, "\n", "\r\n"))},
		"a BOM":         {"m/x.json": "\ufeff" + stream},
		"JSON and YAML": {"m/x.YML": asJSON("a") + "---\n# nothing\n---\n" + b + "...\n"},
		"flow style":    {"m/x.yaml": "{apiVersion: v1, kind: Secret, metadata: {name: a}}\n---\n" + b},
		"merged keys":   {"m/x.yaml": both + "  labels: &l {k: v}\n  annotations: {<<: *l, k: w}\n"},
		"null items":    {"m/x.yaml": list + "---\n" + both},
		"nested lists":  {"m/x.yaml": nested},
		"a typed list":  {"m/x.yaml": typed},
		"links":         {"m/a.yaml": "-> ../a", "a": a, "m/sub": "-> ../else", "else/b.yaml": b},
		"two links":     {"m": "-> r", "r/now": "-> v2", "r/v2/x.yaml": both},
		"a mounted map": {"m/..1/x.yaml": both, "m/..data": "-> ..1", "m/x.yaml": "-> ..data/x.yaml"},
		"no manifests":  {"m/x.yaml": both, "m/README.md": a, "m/run.sh": "exit", "m/.#x.yaml": "-> lock"},
		"kustomized":    {"m/kustomization.yaml": "resources: [x.yaml]", "m/x.yaml": asUTF16(both)},
		"linked overlay": {
			"m/k": "-> ../o/k", "o/k/kustomization.yaml": "resources: [../b]",
			"o/b/Kustomization": "resources: [x]", "o/b/x": stream,
		},
	} {
		t.Run(name, func(t *testing.T) {
			names, notices, err := files.read(t)
			if names != "a b" || notices != "" || err != nil {
				t.Errorf("got %q, the notices %q and %v", names, notices, err)
			}
		})
	}
}

func TestWhatIsPassedOverIsNamed(t *testing.T) {
	a, b := asYAML("a"), asYAML("b")
	for want, files := range map[string]tree{
		"m/b.yaml.txt is not applied":   {"m/a.yaml": a, "m/b.yaml.txt": asUTF16(b)},
		"m/.old/b.yaml is not applied":  {"m/a.yaml": a, "m/.old/b.yaml": b},
		"m/b.yaml is not applied":       {"m/a.yaml": a, "m/b.yaml": b, "m/kustomization.yaml": "resources: [a.yaml]"},
		"only the last data.key counts": {"m/a.yaml": a + "data: {key: x, key: z}"},
	} {
		t.Run(want, func(t *testing.T) {
			names, notices, err := files.read(t)
			if names != "a" || !strings.Contains(notices, want) || strings.Contains(notices, "\n") || err != nil {
				t.Errorf("got %q, the notices %q and %v", names, notices, err)
			}
		})
	}
}

func TestWhatCannotBeReadWholeIsRefused(t *testing.T) {
	a, b := asYAML("a"), asYAML("b")
	for want, files := range map[string]tree{
		"m/gone is a link to nowhere":      {"m/a.yaml": a, "m/gone": "-> nowhere"},
		"m/self is a link to self":         {"m/a.yaml": a, "m/self": "-> self"},
		"m/sub/up is a link in a loop":     {"m/a.yaml": a, "m/sub/up": "-> ../.."},
		"m/o/back is a link in a loop":     {"m/o": "-> ../o", "o/back": "-> ../m"},
		"joined.yaml: document 1: more":    {"m/joined.yaml": a + b},
		"ended.yaml: document 1: more":     {"m/ended.yaml": a + "...\n" + b},
		"lines.yaml: document 1: more":     {"m/lines.yaml": "# comment\n" + asJSON("a") + asJSON("b")},
		"m/x: document 1: more":            {"m/x": a + "...\n" + b, "m/Kustomization": "resources: [x]"},
		"cut.json: document 3":             {"m/cut.json": asJSON("a") + asJSON("b") + `{"apiVersion":`},
		"kindless.yaml: document 2":        {"m/kindless.yaml": a + "---\nstringData: {key: hunter2}"},
		"kubectl takes it for a list":      {"m/a.yaml": a + "items: []"},
		"holds no objects; m/a.txt is not": {"m/a.txt": a},
	} {
		t.Run(want, func(t *testing.T) {
			_, _, err := files.read(t)
			if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestDecodeTellsAnEmptyListFromAnObjectWithItems(t *testing.T) {
	objects, err := Decode([]byte(`{apiVersion: v1, kind: List, metadata: {name: empty}, items: null}
---
{apiVersion: v1, kind: ConfigMapList, items: null}
---
{apiVersion: example.test/v1, kind: AllowList, metadata: {name: a}, items: null}`))
	if names := namesOf(objects); names != "a" || err != nil {
		t.Errorf("got %q and %v", names, err)
	}
}
