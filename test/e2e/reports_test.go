package e2e

import (
	"archive/tar"
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stackctl/stackctl/stages"
	"github.com/stackctl/stackctl/test/harness"
)

func TestExamplesAreValid(t *testing.T) {
	t.Parallel()
	site := harness.Offline(t)
	site.Check(os.CopyFS(site.Dir, os.DirFS("../../examples")))
	for _, example := range []string{"all-in-one.yaml", "three-controllers.yaml", "identity-only.yaml", "own-stages/stackctl.yaml"} {
		site.OK("validate", "--stand-ins", "-f", example)
	}
}

func TestAFailureBeforeAnyStageIsReported(t *testing.T) {
	t.Parallel()
	site := harness.Offline(t)
	site.Config("profile: nonsense\n")
	var event stages.Event
	site.Check(json.NewDecoder(strings.NewReader(site.Fails("up", "-o", "json", "--junit", "junit.xml").Stdout)).Decode(&event))
	equal(site, "the event", event.Type, stages.Failed)
	holds(site, event.Message, "nonsense")
	holds(site, fileText(site, "junit.xml"), `errors="1"`, "nonsense")
	for _, file := range []string{"missing/report.html", ".", "stackctl.yaml"} {
		site.Says(site.Fails("up", "--report", file), "cannot write "+file)
	}
}

// troubles has a controller that lost its lease, and logs secrets from a Secret, from its own spec and from nowhere.
const troubles = `
{apiVersion: v1, kind: Secret, metadata: {name: made-by-an-operator}, stringData: {value: planted-in-a-secret}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: controller}
spec:
  selector: {matchLabels: {app: controller}}
  template:
    metadata:
      labels: {app: controller}
      annotations:
        sandbox.stackctl/fail: "using planted-in-a-secret planted-in-env password=planted-in-a-log AQBplantedplantedplantedplantedplanted== for made-by-an-operator: context deadline exceeded: leader election lost"
    spec:
      containers:
        - name: main
          image: controller
          env: [{name: DB_PASSWORD, value: planted-in-env}, {name: RBD_POOL_SECRET, value: pool-keyring}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: guard}
webhooks:
  - {name: guard.example.test, admissionReviewVersions: [v1], sideEffects: None, clientConfig: {service: {namespace: default, name: guard}}}
`

func TestReportsOfARun(t *testing.T) {
	story(newSite(t, working),
		step{"the example comes up, and a second up says one line", func(site *harness.Site) {
			site.Check(os.CopyFS(site.Dir, os.DirFS("../../examples/own-stages")))
			site.OK("up", "--junit", "junit.xml")
			holds(site, fileText(site, "junit.xml"), `tests="2" failures="0" errors="0" skipped="0"`)
			again := site.OK("up")
			site.Says(again, "2 stages ready, nothing changed")
			equal(site, "the number of lines", strings.Count(again.Text(), "\n"), 1)
			site.Says(site.OK("diagnose", "--file", "healthy.tar.gz"), "No likely cause")
		}},
		step{"a failure leaves reports, and an archive without secrets", func(site *harness.Site) {
			site.Write("troubles/all.yaml", troubles)
			ownStages(site, "  troubles: {manifests: ./troubles, timeout: 1s}\n  later: {manifests: ./greeter-check, needs: [troubles]}\n")
			site.Eventually("a restart", func() bool {
				site.Fails("up") // on a busy machine, a first run's second may end before all is applied
				return strings.Contains(site.OK("diagnose", "--file", "early.tar.gz").Stdout, "losing its lease") &&
					strings.Contains(unpacked(site, "early.tar.gz"), "main.previous.log")
			})
			site.Write("diagnosis.tar.gz", "")
			site.Check(os.Chmod(filepath.Join(site.Dir, "diagnosis.tar.gz"), 0o644))
			result := site.Fails("up", "--junit", "junit.xml", "--report", "report.html", "--diagnose-on-failure", "diagnosis.tar.gz")
			site.Says(result, "losing its lease while the API server was slow", "Service default/guard has no ready endpoint")
			holds(site, fileText(site, "junit.xml"), `failures="1" errors="0" skipped="1"`)
			holds(site, fileText(site, "report.html"), "It blocked later.")
			info, err := os.Stat(filepath.Join(site.Dir, "diagnosis.tar.gz"))
			site.Check(err)
			equal(site, "the archive's mode", info.Mode(), os.FileMode(0o600))
			archive := unpacked(site, "diagnosis.tar.gz")
			holds(site, archive, "main.previous.log", "using *** *** password=*** *** for made-by-an-operator", "pool-keyring",
				`"health": "unready"`, "ScalingReplicaSet", "holderIdentity")
			equal(site, "the number of secrets in the archive", strings.Count(archive, "planted"), 0)
		}},
	)
}

func holds(site *harness.Site, text string, phrases ...string) {
	site.T.Helper()
	site.Says(harness.Result{Stdout: text}, phrases...)
}

func fileText(site *harness.Site, name string) string {
	site.T.Helper()
	text, err := os.ReadFile(filepath.Join(site.Dir, name))
	site.Check(err)
	return string(text)
}

// unpacked returns each name in an archive, followed by its content.
func unpacked(site *harness.Site, name string) string {
	site.T.Helper()
	unzipped, err := gzip.NewReader(strings.NewReader(fileText(site, name)))
	site.Check(err)
	var all strings.Builder
	for archive := tar.NewReader(unzipped); ; {
		header, err := archive.Next()
		if err == io.EOF {
			return all.String()
		}
		site.Check(err)
		all.WriteString(header.Name + "\n")
		_, err = io.Copy(&all, archive)
		site.Check(err)
	}
}
