// Package helm compares stackctl with the helm program, on one cluster and the same charts.
package helm

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stackctl/stackctl/internal/sandbox"
	"github.com/stackctl/stackctl/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// Every release is called app. The programs are helm, which is Helm 3, and helm4.
const release = "app"

func newSite(t *testing.T, program string, options sandbox.Options) *harness.Site {
	_, err := exec.LookPath(program)
	if err != nil {
		t.Skipf("%s is not on PATH: make tools installs it, given micromamba", program)
	}
	t.Parallel()
	site := harness.New(t, options)
	site.Flags = []string{"--yes", "--timeout=2m"}
	return site
}

func runHelm(site *harness.Site, program, namespace string, args ...string) harness.Result {
	command := exec.CommandContext(site.T.Context(), program, append(args, "--namespace", namespace)...)
	var stdout, stderr strings.Builder
	command.Dir, command.Stdout, command.Stderr = site.Dir, &stdout, &stderr
	// Nothing of the user's own Helm settings may point it elsewhere.
	command.Env = append([]string{"HOME=" + site.Dir, "PATH=" + os.Getenv("PATH")}, site.Env...)
	err := command.Run()
	if err != nil {
		fmt.Fprintln(&stderr, err)
	}
	return harness.Result{Code: command.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()}
}

func helmOK(site *harness.Site, program, namespace string, args ...string) {
	site.T.Helper()
	result := runHelm(site, program, namespace, args...)
	if result.Code != 0 {
		site.T.Fatalf("%s %s: %s", program, strings.Join(args, " "), result.Text())
	}
}

// history lists a release's revisions as the helm program reads them.
func history(site *harness.Site, namespace string) string {
	site.T.Helper()
	result := runHelm(site, "helm", namespace, "history", release, "--output=json")
	if strings.Contains(result.Stderr, "release: not found") {
		return ""
	}
	var revisions []struct {
		Revision int
		Status   string
	}
	site.Check(json.Unmarshal([]byte(result.Stdout), &revisions))
	var words []string
	for _, one := range revisions {
		words = append(words, fmt.Sprintf("%d:%s", one.Revision, one.Status))
	}
	return strings.Join(words, " ")
}

// configure makes the folder that is named as the namespace the config's one stage.
func configure(site *harness.Site, namespace, values string) {
	site.Config(fmt.Sprintf("profile: none\nstages:\n  %s: {namespace: %s, chart: ./%[2]s, values: {%s}}",
		release, namespace, values))
}

func writeChart(site *harness.Site, folder, template string) {
	site.Write(folder+"/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0}")
	site.Write(folder+"/templates/all.yaml", template)
}

// crd defines a kind in the group NAMESPACE.test, so that two releases of one chart share nothing.
func crd(kind, namespace string) string {
	return fmt.Sprintf(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[2]ss.%[3]s.test}
spec:
  group: %[3]s.test
  scope: Namespaced
  names: {kind: %[1]s, plural: %[2]ss}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
`, kind, strings.ToLower(kind), namespace)
}

func equal(site *harness.Site, what string, got, want any) {
	site.T.Helper()
	if got != want {
		site.T.Errorf("%s is %v, want %v", what, got, want)
	}
}
