package helm

import (
	"strings"
	"testing"

	"github.com/stackctl/stackctl/internal/sandbox"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/test/harness"
)

// TestWhereWeDifferFromHelm pins the intended differences that the generated charts steer clear of.
func TestWhereWeDifferFromHelm(t *testing.T) {
	site := newSite(t, "helm", sandbox.Options{CNI: true})
	template := "apiVersion: v1\nkind: Secret\nmetadata: {name: random}\nstringData: {word: {{ randAlpha 20 }} }\n"
	for _, one := range []hook{
		{
			kind: "Pod", name: "hook-check", events: []string{"post-install", "post-upgrade"},
			policy: onSuccess, failsOnRequest: true,
		},
		{kind: "ConfigMap", name: "hook-first", events: []string{"pre-install"}},
		{kind: "ConfigMap", name: "hook-last", events: []string{"pre-delete"}},
	} {
		template += one.template()
	}
	for _, namespace := range []string{ours, theirs} {
		writeChart(site, namespace, template)
		site.Create("{apiVersion: v1, kind: Namespace, metadata: {name: " + namespace + "}}")
	}
	upgrade := func(edition string) []string {
		return []string{"upgrade", "--install", release, "./" + theirs, "--set=edition=" + edition}
	}
	word := func(namespace string) any {
		return site.Field(kube.Core("Secret", namespace, "random"), "data", "word")
	}

	configure(site, ours, "edition: a, fail: true")
	ourTrace, theirTrace := both(site, "failing install", 1, []string{"up"}, append(upgrade("a"), "--set=fail=true"))
	sameLines(site, "the writes of a failing install", ourTrace, theirTrace)
	ourWord, theirWord := word(ours), word(theirs)

	// Helm stumbles on the failed pod, and takes the second try for an upgrade.
	site.Says(runHelm(site, "helm", theirs, upgrade("b")...), "post-upgrade", "already exists")
	equal(site, "whether helm kept the random value", word(theirs) == theirWord, false)
	configure(site, ours, "edition: b")
	equal(site, "the hooks of our second try", hookWrites(site, "up"),
		"delete configmaps/hook-first, write configmaps/hook-first, "+
			"delete pods/hook-check, write pods/hook-check, delete pods/hook-check")
	equal(site, "our random value", word(ours), ourWord)

	equal(site, "the hooks of a removal that keeps the data", hookWrites(site, "down"), "delete configmaps/hook-first")
	equal(site, "the kept random value", word(ours), ourWord)
}

func hookWrites(site *harness.Site, args ...string) string {
	return strings.Join(trace(site.Writes(func() { site.OK(args...) }), ours), ", ")
}
