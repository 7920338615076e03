package helm

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stackctl/stackctl/internal/sandbox"
	"github.com/stackctl/stackctl/test/harness"
)

var seeds = flag.Int("seeds", 2, "how many generated charts to compare")

// Each program has a namespace, and a copy of the chart, of its own.
const ours, theirs = "ours", "theirs"

const failingUpgrade = "upgrade with a failing hook"

func TestGeneratedChartsGiveWhatHelmGives(t *testing.T) {
	t.Parallel()
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			site := newSite(t, "helm", sandbox.Options{CNI: true})
			hooks := generateHooks(rand.New(rand.NewPCG(uint64(seed), 0)))
			t.Logf("hooks: %v", hooks)
			for _, namespace := range []string{ours, theirs} {
				writeGenerated(site, namespace, hooks)
				site.Create("{apiVersion: v1, kind: Namespace, metadata: {name: " + namespace + "}}")
			}
			deploy(site, "install", "a", false)
			site.WritesNothing(func() { site.OK("up") })

			for _, namespace := range []string{ours, theirs} {
				changeCluster(site, namespace, seed)
			}
			deploy(site, "upgrade after a change in the cluster", "a", false)
			deploy(site, failingUpgrade, "b", true)
			deploy(site, "upgrade", "c", false)
			compare(site, "rollback", 0, []string{"rollback", release}, []string{"rollback", release, "2"})
			if seed%2 == 1 {
				deploy(site, "last upgrade, which fails", "d", true)
			}
			remove(site)
		})
	}
}

// changeCluster changes either what lookup finds or the capabilities, so that each alone must bring a revision.
func changeCluster(site *harness.Site, namespace string, seed int) {
	if seed%2 == 0 {
		site.Create("{apiVersion: v1, kind: ConfigMap, metadata: {name: outside, namespace: " + namespace +
			"}, data: {word: something}}")
		return
	}
	site.Create(crd("Late", namespace))
	// This returns once the kind is served.
	site.Create(fmt.Sprintf("{apiVersion: %s.test/v1, kind: Late, metadata: {name: a, namespace: %[1]s}}", namespace))
}

func deploy(site *harness.Site, step, edition string, fail bool) {
	configure(site, ours, fmt.Sprintf("edition: %s, fail: %t", edition, fail))
	code := 0
	if fail {
		code = 1
	}
	values := fmt.Sprintf("--set=edition=%s,fail=%t", edition, fail)
	compare(site, step, code, []string{"up"}, []string{"upgrade", "--install", release, "./" + theirs, values})
}

// both runs the two programs side by side, and returns their traces.
func both(
	site *harness.Site, step string, code int, ourArgs, theirArgs []string,
) (ourTrace, theirTrace []string) {
	before := len(site.Audit())
	process := site.Start(ourArgs...)
	theirResult := runHelm(site, "helm", theirs, append(theirArgs, "--timeout=2m")...)
	ourResult := process.Wait()
	if ourResult.Code != code || theirResult.Code != code {
		site.T.Fatalf("%s: want exit %d.\nstackctl: exit %d\n%s\nhelm: exit %d\n%s",
			step, code, ourResult.Code, ourResult.Text(), theirResult.Code, theirResult.Text())
	}
	equal(site, step+": the history", history(site, ours), history(site, theirs))
	requests := site.Audit()[before:]
	return trace(requests, ours), trace(requests, theirs)
}

func compare(site *harness.Site, step string, code int, ourArgs, theirArgs []string) {
	ourTrace, theirTrace := both(site, step, code, ourArgs, theirArgs)
	if len(theirTrace) == 0 {
		site.T.Errorf("%s: the audit log shows nothing of helm's", step)
	}
	sameLines(site, step+": the writes", ourTrace, theirTrace)
	ourObjects, ourHooks := left(site, ours)
	theirObjects, theirHooks := left(site, theirs)
	// After a failed upgrade, helm forgets the objects that only the failed revision had.
	if step != failingUpgrade {
		theirObjects = slices.DeleteFunc(theirObjects, func(line string) bool {
			return strings.Contains(line, "only-in-b")
		})
	}
	if code != 0 {
		// stackctl deletes a dropped object only once the revision has succeeded.
		ourObjects = slices.DeleteFunc(ourObjects, func(line string) bool {
			return strings.Contains(line, "only-in-") && !slices.Contains(theirObjects, line)
		})
	}
	sameLines(site, step+": the objects", ourObjects, theirObjects)
	sameLines(site, step+": the hooks' objects", ourHooks, theirHooks)
}

// remove compares no deletions of hooks: helm leaves their objects, and stackctl removes them with the stage.
func remove(site *harness.Site) {
	ourTrace, theirTrace := both(site, "removal", 0, []string{"down", "--delete-data"}, []string{"uninstall", release})
	deletesHook := func(line string) bool {
		return strings.HasPrefix(line, "delete") && strings.Contains(line, "/hook-")
	}
	sameLines(site, "removal: the writes",
		slices.DeleteFunc(ourTrace, deletesHook), slices.DeleteFunc(theirTrace, deletesHook))
	objects, hooks := left(site, ours)
	equal(site, "what the removal left", strings.Join(append(objects, hooks...), ", "), "")
}
