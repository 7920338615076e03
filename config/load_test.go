package config_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/stackctl/stackctl/config"
)

const header = "apiVersion: stackctl/v1\nkind: Stack\ndomain: cloud.example.test\n"

func catalogue() []string { return []string{"cert-manager", "keystone", "manila", "nova", "orc"} }

func parse(text string) (*config.Stack, error) {
	return config.Parse("c.yaml", []byte(text), catalogue())
}

func mustParse(t *testing.T, text string) *config.Stack {
	t.Helper()
	stack, err := parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return stack
}

// load writes files into a new folder and loads those named by paths.
func load(t *testing.T, files map[string]string, paths ...string) (stack *config.Stack, dir string) {
	t.Helper()
	dir = t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(dir)
	stack, err := config.Load(paths, catalogue())
	if err != nil {
		t.Fatal(err)
	}
	return stack, dir
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(config.Stack{})); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestExampleLoads(t *testing.T) {
	stack, err := config.Load([]string{"testdata/stackctl.yaml"}, catalogue())
	if err != nil {
		t.Fatal(err)
	}
	dir, err := filepath.Abs("testdata")
	if err != nil {
		t.Fatal(err)
	}
	equal(t, stack.Stages, map[string]config.Stage{
		"keystone": {Values: config.Values{"pod": config.Values{"replicas": config.Values{"api": int64(2)}}}},
		"orc":      {Version: "v2.6.0"},
		"manila":   {Enabled: new(false)},
		"billing":  {Needs: []string{"cert-manager"}, Namespace: "billing", Chart: &config.Chart{Path: dir + "/charts/billing"}},
		"billing-config": {Needs: []string{"billing"}, Namespace: "billing", Manifests: dir + "/billing", Wait: []config.Wait{
			{Resource: "ledgers.example.test/main", Condition: "Ready"}, {Service: "billing-api"},
		}},
	})
	equal(t, stack.Region, "RegionOne")
}

func TestStorageDefaults(t *testing.T) {
	local := config.Claims{Driver: config.ClaimsLocalPath, Class: "general"}
	for text, want := range map[string]config.Storage{
		"":              {None: true, Claims: local},
		"profile: none": {None: true, Claims: local},
		"nodes: [{name: a, address: 192.0.2.1, roles: [controller, compute]}]": {
			Ceph: &config.RookCeph{LoopFileGiB: 50, Devices: []string{config.LoopDevice}}, Claims: local,
		},
		"profile: ha\nstorage: {ceph: {devices: [/dev/vdb]}}": {
			Ceph: &config.RookCeph{Devices: []string{"/dev/vdb"}}, Claims: config.Claims{Driver: config.ClaimsRBD, Class: "general"},
		},
		"storage: {claims: {class: fast}}": {None: true, Claims: config.Claims{Driver: config.ClaimsExisting, Class: "fast"}},
	} {
		equal(t, mustParse(t, header+text).Storage, want)
	}
}

func TestOnlyAIOWithoutAnInterfaceDoesNAT(t *testing.T) {
	for text, want := range map[string]string{
		"":                                   "172.24.4.1/24",
		"network: {externalInterface: eth1}": "",
		"profile: ha\nstorage: {none: true}": "",
	} {
		equal(t, mustParse(t, header+text).Network.Gateway, want)
	}
}

func TestChartForms(t *testing.T) {
	for text, want := range map[string]config.Chart{
		"chart: oci://r.test/a, version: 1.10":                   {OCI: "oci://r.test/a", Version: "1.10"},
		"chart: {repo: oci://r.test/x/, name: a, version: 2.0}":  {OCI: "oci://r.test/x/a", Version: "2.0"},
		"chart: {repo: https://r.test, name: a, version: 1.2.3}": {Repo: "https://r.test", Name: "a", Version: "1.2.3"},
	} {
		equal(t, *mustParse(t, header+"stages: {a: {"+text+"}}").Stages["a"].Chart, want)
	}
}

func TestLaterFileWinsAndPathsFollowTheirFile(t *testing.T) {
	stack, dir := load(t, map[string]string{
		"base.yaml": header + `
region: One
storage: {ceph: {devices: [/dev/vdb]}}
mirrors: {a: ./git, b: "git@host.test:x/y", c: "https://host.test/y"}
stages:
  manila: {enabled: false}
  nova: {needs: [orc, keystone], timeout: 5m, values: {a: 1, b: 1, c: {d: 1, e: 1}, gone: 1}}`,
		"site/over.yaml": `
region: null
storage: {none: true}
stages:
  manila: null
  nova: {needs: [orc], valuesFiles: [v.yaml], values: {b: 3, gone: null}, patches: [{path: p.yaml}]}`,
		"site/v.yaml": "{a: 2, b: 2, c: {d: 2}}",
		"site/p.yaml": "kind: Job\n",
	}, "base.yaml", "site/over.yaml")

	equal(t, stack.Stages, map[string]config.Stage{"nova": {
		Needs: []string{"orc"}, Timeout: 5 * time.Minute, ValuesFiles: []string{dir + "/site/v.yaml"},
		Values:  config.Values{"a": int64(2), "b": int64(3), "c": config.Values{"d": int64(2), "e": int64(1)}, "gone": nil},
		Patches: []config.Patch{{Patch: "kind: Job", Path: dir + "/site/p.yaml"}},
	}})
	equal(t, stack.Mirrors, map[string]string{"a": dir + "/git", "b": "git@host.test:x/y", "c": "https://host.test/y"})
	equal(t, stack.Region, "RegionOne")
	equal(t, stack.Storage.Ceph, nil)
}

func TestFilesAsPeopleWriteThemEqualACleanOne(t *testing.T) {
	const stages = "stages:\n  nova:\n    timeout: 5m\n    values:\n      text: |\n        a\n        b\n  orc:\n    timeout: 5m\n"
	clean := header + stages
	for name, text := range map[string]string{
		"byte-order mark": "\ufeff" + clean,
		"UTF-16":          "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00",
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"markers":         "\ufeff# comment\n---\n" + clean + "---\n# the end\n",
		"anchors":         header + "x-a: &a {timeout: 5m}\nx-b: &b {timeout: 9m}\nstages: {orc: *a, nova: {<<: [*a, *b], values: {text: \"a\\nb\\n\"}}}",
		"own key wins":    header + "x-b: &b {timeout: 9m}\n" + stages + "    <<: *b\n",
	} {
		t.Run(name, func(t *testing.T) { equal(t, mustParse(t, text), mustParse(t, clean)) })
	}
}

func chainOfStages(count int) string {
	var text strings.Builder
	text.WriteString("apiVersion: stackctl/v1\nkind: Stack\nprofile: none\nstages:\n  s0: {chart: oci://r.test/a}\n")
	for i := 1; i < count; i++ {
		fmt.Fprintf(&text, "  s%d: {chart: oci://r.test/a, needs: [s%d], values: {a: {b: %d}}}\n", i, i-1, i)
	}
	return text.String()
}

func TestWorkGrowsLinearlyWithStages(t *testing.T) {
	allocations := func(count int) float64 {
		text := chainOfStages(count)
		return testing.AllocsPerRun(1, func() { equal(t, len(mustParse(t, text).Stages), count) })
	}
	if few, many := allocations(50), allocations(500); many > 11*few {
		t.Errorf("50 stages take %v allocations, 500 take %v", few, many)
	}
}
