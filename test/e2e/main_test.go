// Package e2e tests the command line against a real API server.
package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stackctl/stackctl/internal/sandbox"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// bare is enough for objects that need no controller; working has a network and storage of its own.
var (
	bare    = sandbox.Options{Bare: true}
	working = sandbox.Options{CNI: true, StorageClass: "general"}
)

func newSite(t *testing.T, options sandbox.Options) *harness.Site {
	t.Parallel()
	site := harness.New(t, options)
	site.Flags = []string{"--yes"}
	return site
}

// story runs steps in order on one site, and stops at the first that fails.
func story(site *harness.Site, steps ...step) {
	for _, one := range steps {
		if !site.T.Run(one.name, func(t *testing.T) { one.run(site.In(t)) }) {
			return
		}
	}
}

type step struct {
	name string
	run  func(*harness.Site)
}

func ownStages(site *harness.Site, stages string) {
	site.T.Helper()
	site.Config("profile: none\nstages:\n" + stages)
}

func copyLedger(site *harness.Site) {
	site.Check(os.CopyFS(filepath.Join(site.Dir, "ledger"), os.DirFS("testdata/ledger")))
}

// writeChart writes a chart with one template.
func writeChart(site *harness.Site, name, template string) {
	site.Write(name+"/Chart.yaml", "{apiVersion: v2, name: "+name+", version: 1.0.0}")
	site.Write(name+"/templates/all.yaml", template)
}

func apps(kind, namespace, name string) kube.Ref {
	return kube.Ref{APIVersion: "apps/v1", Kind: kind, Namespace: namespace, Name: name}
}

func job(namespace, name string) kube.Ref {
	return kube.Ref{APIVersion: "batch/v1", Kind: "Job", Namespace: namespace, Name: name}
}

func equal(site *harness.Site, what string, got, want any) {
	site.T.Helper()
	if got != want {
		site.T.Errorf("%s is %v, want %v", what, got, want)
	}
}

func exists(site *harness.Site, want bool, refs ...kube.Ref) {
	site.T.Helper()
	for _, ref := range refs {
		equal(site, "the existence of "+ref.String(), site.Get(ref) != nil, want)
	}
}

// recreated reports which of the objects got a new UID during do.
func recreated(site *harness.Site, do func(), refs ...kube.Ref) (names string) {
	site.T.Helper()
	before := map[kube.Ref]string{}
	for _, ref := range refs {
		before[ref] = site.UID(ref)
	}
	do()
	for _, ref := range refs {
		if site.UID(ref) != before[ref] {
			names += " " + ref.Name
		}
	}
	return names
}

func secretText(site *harness.Site, namespace, name, key string) string {
	site.T.Helper()
	data, err := site.Client.SecretData(site.T.Context(), namespace, name)
	site.Check(err)
	return string(data[key])
}

// settled requires that nothing is left to do.
func settled(site *harness.Site, stages ...string) {
	site.T.Helper()
	site.WritesNothing(func() {
		site.Says(site.OK(append([]string{"plan", "--exit-code"}, stages...)...), "No changes")
		site.OK(append([]string{"status"}, stages...)...)
		site.OK(append([]string{"up"}, stages...)...)
	})
}
