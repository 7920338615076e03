package manifests

import (
	"testing"

	"k8s.io/apimachinery/pkg/util/yaml"
)

func TestARewriteChangesNoMeaning(t *testing.T) {
	for pair, want := range map[string]bool{
		"[{a: false, b: 0, c: '', d: {e: false}, f: []}, {g: {h: {}}}]":   true,
		"[{a: [{every: 60s, cpu: 1000m}]}, {a: [{every: 1m0s, cpu: 1}]}]": true,
		"[{memory: 1024Mi}, {memory: 1Gi}]":                               true,
		"[{a: false}, {a: true}]":                                         false,
		"[{a: 1}, {a: 1, b: x}]":                                          false,
		"[{a: [x]}, {a: [x, z]}]":                                         false,
		"[{every: 60s}, {every: 2m0s}]":                                   false,
		"[{version: '1.10'}, {version: '1.1'}]":                           false,
	} {
		var both []any
		if err := yaml.Unmarshal([]byte(pair), &both); err != nil {
			t.Fatal(err)
		}
		if alike(both[0], both[1]) != want || alike(both[1], both[0]) != want {
			t.Errorf("%s: want alike to be %v", pair, want)
		}
	}
}
