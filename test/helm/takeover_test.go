package helm

import (
	"encoding/base64"
	"math/rand/v2"
	"testing"

	"github.com/stackctl/stackctl/internal/packed"
	"github.com/stackctl/stackctl/internal/sandbox"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/test/harness"
)

const settings = `
apiVersion: v1
kind: ConfigMap
metadata: {name: app}
data:
  edition: {{ .Values.edition }}
  only-in-{{ .Values.edition }}: "yes"
`

func bareSite(t *testing.T, program string) *harness.Site {
	site := newSite(t, program, sandbox.Options{Bare: true})
	site.Create("{apiVersion: v1, kind: Namespace, metadata: {name: ours}}")
	return site
}

// hasEdition also requires that no field of another edition is left.
func hasEdition(site *harness.Site, edition string) {
	site.T.Helper()
	data, _ := site.Field(kube.Core("ConfigMap", ours, release), "data").(map[string]any)
	if data["edition"] != edition || data["only-in-"+edition] == nil || len(data) != 2 {
		site.T.Errorf("the ConfigMap holds %v, want just edition %s", data, edition)
	}
}

func TestHelmUpgradesAndRollsBackOurRelease(t *testing.T) {
	site := bareSite(t, "helm")
	writeChart(site, ours, settings+"---"+crd("Templated", ours))
	configure(site, ours, "edition: a")
	site.OK("up")
	site.Create("{apiVersion: ours.test/v1, kind: Templated, metadata: {name: precious, namespace: ours}}")
	definition := kube.CRD("templateds.ours.test")
	uid := site.UID(definition)
	check := func(edition string) {
		t.Helper()
		hasEdition(site, edition)
		equal(site, "the CRD's UID", site.UID(definition), uid)
		equal(site, "the CRD's deletion time", site.Field(definition, "metadata", "deletionTimestamp"), nil)
	}
	helmOK(site, "helm", ours, "upgrade", release, "./ours", "--set=edition=b")
	check("b")
	helmOK(site, "helm", ours, "rollback", release, "1")
	check("a")
	helmOK(site, "helm", ours, "upgrade", release, "./ours", "--set=edition=c")
	site.OK("up")
	check("a")
	equal(site, "the history", history(site, ours), "1:superseded 2:superseded 3:superseded 4:superseded 5:deployed")
}

func takeOver(site *harness.Site) {
	site.T.Helper()
	configure(site, ours, "edition: b")
	site.OK("up", "--adopt")
	hasEdition(site, "b")
	equal(site, "the history", history(site, ours), "1:superseded 2:deployed")
	site.WritesNothing(func() { site.OK("up") })
}

func TestWeTakeOverAReleaseOfHelm4(t *testing.T) {
	site := bareSite(t, "helm4")
	writeChart(site, ours, settings)
	helmOK(site, "helm4", ours, "install", release, "./ours", "--set=edition=a", "--server-side=true")
	takeOver(site)
	helmOK(site, "helm4", ours, "upgrade", release, "./ours", "--set=edition=c")
	hasEdition(site, "c")
	site.OK("up")
	hasEdition(site, "b")
}

func TestWeTakeOverAReleaseThatJustFitsItsSecret(t *testing.T) {
	site := bareSite(t, "helm")
	writeChart(site, ours, settings)
	// As in Envoy Gateway's chart, the bulk is in crds/. Two tries find the size that leaves little room.
	const room = 400
	size := 700_000
	for try := range 3 {
		if try > 0 {
			size = size * (packed.SecretLimit - room) / storedSize(site)
			helmOK(site, "helm", ours, "uninstall", release)
		}
		site.Write("ours/crds/large.yaml", crd("Large", ours)+"# "+noise(size)+"\n")
		helmOK(site, "helm", ours, "install", release, "./ours", "--set=edition=a")
	}
	free := packed.SecretLimit - storedSize(site)
	if free > 2*room {
		t.Fatalf("helm's revision leaves %d bytes free, too many for this test", free)
	}
	takeOver(site)
}

func storedSize(site *harness.Site) int {
	data, err := site.Client.SecretData(site.T.Context(), ours, "sh.helm.release.v1.app.v1")
	site.Check(err)
	return len(data["release"])
}

// noise is text that hardly compresses. A longer one starts with the shorter.
func noise(length int) string {
	random := make([]byte, length)
	_, _ = rand.NewChaCha8([32]byte{}).Read(random)
	return base64.StdEncoding.EncodeToString(random)[:length]
}
