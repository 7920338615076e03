package state

import (
	"testing"

	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
)

func TestOnlyNewsIsWorthAWrite(t *testing.T) {
	key := kube.Core("Secret", "a", "ca")
	applied := func(hash, seen string) []Step {
		entry := manifests.Named(key)
		entry.Hash, entry.Seen = hash, seen
		return []Step{{Inventory: manifests.Inventory{entry}}}
	}
	before := Stage{Steps: applied("a", "first")}
	for name, c := range map[string]struct {
		after Stage
		news  bool
	}{
		"a key that a controller made late": {Stage{Steps: before.Steps, FilledKeys: []kube.Ref{key}}, false},
		"an object that was touched":        {Stage{Steps: applied("a", "second")}, false},
		"an object that is wanted anew":     {Stage{Steps: applied("b", "first")}, true},
		"a key that is declared":            {Stage{Steps: before.Steps, Keys: []kube.Ref{key}}, true},
	} {
		if news := gist(c.after) != gist(before); news != c.news {
			t.Errorf("%s: news is %t", name, news)
		}
	}
}
