package ansible_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/stackctl/stackctl/internal/importer/ansible"
)

const (
	iniHosts = `
[controllers]
z1 mine="a b" # first
c[08:10]:2222
[site:children]
controllers
[site:vars]
inline = site
[controllers:vars]
inline = 'child'
files = inline
`
	yamlHosts = `
site:
  vars: {inline: site}
  children:
    controllers:
      vars: {inline: child, files: inline}
      hosts:
        z1: {mine: a b}
        c[08:10]:
`
)

func read(files map[string]string) (*ansible.Inventory, error) {
	system := fstest.MapFS{}
	for name, text := range files {
		system[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return ansible.Read(system, func() ([]string, error) { return []string{"wrong"}, nil })
}

func TestHostsAndPrecedenceAreAnsibles(t *testing.T) {
	for file, hosts := range map[string]string{
		"hosts": iniHosts, "hosts.ini": "\ufeff" + strings.ReplaceAll(iniHosts, "\n", "\r\n"), "inventory": yamlHosts, "hosts.yml": yamlHosts,
	} {
		inventory, err := read(map[string]string{
			file:                     hosts,
			"group_vars/all/1.yml":   "{files: all, mine: all, order: 1, depth: all}",
			"group_vars/all/2.yaml":  "order: 2",
			"group_vars/all/3.yml~":  "order: backup",
			"group_vars/site":        "{depth: site, host: site}",
			"group_vars/controllers": "depth: controllers",
			"host_vars/z1.json":      `{"host": "z1"}`,
		})
		if err != nil {
			t.Fatal(err)
		}
		got, scope := map[string]any{"hosts": inventory.Hosts("site")}, inventory.Scope("z1")
		for _, name := range scope.Names() {
			got[name], _ = scope.Value(name)
		}
		want := map[string]any{
			"hosts": []string{"z1", "c08", "c09", "c10"}, "inline": "child", "files": "all", "mine": "a b", "order": 2, "depth": "controllers", "host": "z1",
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", file, diff)
		}
	}
}

func TestValuesAreThoseAnsibleWouldUse(t *testing.T) {
	for text, want := range map[string]any{
		"off": false, "'off'": "off", "0755": 493, "1.10": 1.1, "1e3": "1e3", "089": "089", "2024-01-02": "2024-01-02",
		"{1: a, 1: b}":                       map[string]any{"1": "b"},
		"{<<: *m, b: 2}":                     map[string]any{"a": 1, "b": 2},
		"'{{ m }}'":                          map[string]any{"a": 1},
		"'x{{ m.a }}{{t}}'":                  "x1text",
		"!unsafe '{{ t }}'":                  "{{ t }}",
		"'{% raw %}{{ .Go }}{% endraw %} a'": "{{ .Go }} a",
		"'{{ t | upper }}'":                  nil,
		"[a, '{{ absent }}']":                nil,
		"'{{ v }}{{ v }}'":                   nil,
	} {
		inventory, err := read(map[string]string{"hosts.ini": "a", "host_vars/a": "m: &m {a: 1}\nt: text\nv: " + text})
		if err != nil {
			t.Fatal(err)
		}
		if got, skipped := inventory.Scope("a").Value("v"); !cmp.Equal(got, want) || (want == nil) != (skipped["v"] != nil) {
			t.Errorf("%s: got %#v, skipped %v", text, got, skipped)
		}
	}
}

func TestUnreadableFilesAreNamed(t *testing.T) {
	vault, err := os.ReadFile("../testdata/inventory/group_vars/all/secrets.yml")
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct{ file, text, want string }{
		{"group_vars/all", string(vault), "group_vars/all: the Vault password is wrong"},
		{"group_vars/all", string(vault[:150]), "group_vars/all: the Vault content is damaged"},
		{"group_vars/all", "planted", "group_vars/all: line 1: expected a mapping"},
		{"group_vars/all", "a: {{ b }}", "group_vars/all: line 1: a key must be plain text"},
		{"hosts.ini", "[a]\nb[3:1]", "hosts.ini: line 2: [3:1] is not a range"},
		{"hosts.ini", "b[0:999][0:999]", "over the limit"},
		{"hosts.ini", "", "found no hosts"},
	} {
		files := map[string]string{"hosts.ini": "a"}
		files[test.file] = test.text
		if _, err := read(files); !strings.Contains(fmt.Sprint(err), test.want) {
			t.Errorf("want %s, got %v", test.want, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(iniHosts, "a: '{{ b.c }}'\nb: {c: !unsafe '{{'}")
	f.Add(yamlHosts, "a: !vault |\n  $ANSIBLE_VAULT;1.1;AES256\n  30300a30300a3030")
	f.Fuzz(func(t *testing.T, hosts, vars string) {
		inventory, err := read(map[string]string{"hosts": hosts, "group_vars/all": vars})
		if err != nil || len(inventory.Hosts("controllers")) == 0 {
			return
		}
		scope := inventory.Scope(inventory.Hosts("controllers")[0])
		for _, name := range scope.Names() {
			if value, skipped := scope.Value(name); value != nil && skipped[name] != nil {
				t.Errorf("%s is both carried and skipped", name)
			}
		}
	})
}
