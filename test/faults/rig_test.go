package faults

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/charts"
	"github.com/stackctl/stackctl/internal/sandbox"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/test/harness"
)

func TestMain(m *testing.M) {
	// These tests mostly wait, so all of them run at once, however few cores there are.
	if err := flag.Set("test.parallel", "10"); err != nil {
		panic(err)
	}
	harness.Main(m)
}

// rig is a site whose commands reach the sandbox through a proxy.
type rig struct {
	*harness.Site
	*harness.Proxy
}

// starting keeps sandboxes from starving each other while they start.
var starting = make(chan struct{}, 2)

func newRig(t *testing.T) rig {
	t.Helper()
	t.Parallel()
	site := func() *harness.Site {
		starting <- struct{}{}
		defer func() { <-starting }()
		return harness.New(t, sandbox.Options{CNI: true, StorageClass: "standard"})
	}()
	r := rig{site, harness.NewProxy(site)}
	site.Env = []string{"KUBECONFIG=" + r.Kubeconfig(site, site.Box.Config.BearerToken)}
	site.Flags = []string{"--yes", "--timeout", "4m"}
	return r
}

// each runs a subtest on the same cluster, in an empty folder and with no fault left over.
func (r rig) each(name string, test func(rig)) {
	r.T.Run(name, func(t *testing.T) {
		site := r.In(t)
		site.Dir = t.TempDir()
		r.Inject(pass)
		// A failed subtest's process is killed, and the next should not have to wait for its Lease.
		t.Cleanup(func() { r.skipLeaseWait() })
		test(rig{site, r.Proxy})
	})
}

// chart writes a chart whose one template holds the documents.
func (r rig) chart(name string, documents ...string) {
	r.Write(name+"/Chart.yaml", "apiVersion: v2\nversion: 1.0.0\nname: "+name)
	r.Write(name+"/templates/all.yaml", strings.Join(documents, "\n---\n"))
}

// stages configures each named chart as a stage in a namespace of that name, all with the same settings.
func (r rig) stages(settings string, names ...string) {
	keys := "profile: none\nstages:\n"
	for _, name := range names {
		keys += fmt.Sprintf("  %s: {chart: ./%[1]s, namespace: %[1]s, %s}\n", name, settings)
	}
	r.Config(keys)
}

// The arguments of job and deployment are the insides of YAML flow mappings.
func job(name, annotations, podAnnotations string) string {
	return fmt.Sprintf(`apiVersion: batch/v1
kind: Job
metadata: {name: %s, annotations: {%s}}
spec:
  backoffLimit: 0
  template:
    metadata: {annotations: {%s}}
    spec: {restartPolicy: Never, containers: [{name: main, image: "example.test/job:1"}]}`, name, annotations, podAnnotations)
}

func deployment(name, podAnnotations, podSpec string) string {
	return fmt.Sprintf(`apiVersion: apps/v1
kind: Deployment
metadata: {name: %s}
spec:
  selector: {matchLabels: {app: %[1]s}}
  template:
    metadata: {labels: {app: %[1]s}, annotations: {%s}}
    spec: {%s}`, name, podAnnotations, podSpec)
}

func running(image string) string { return fmt.Sprintf("containers: [{name: main, image: %q}]", image) }

func configMap(name string) string {
	return "{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + "}}"
}

const (
	// held keeps a pod at work until letGo.
	held     = "sandbox.stackctl/hold: go"
	postHook = `helm.sh/hook: "post-install,post-upgrade"`
	server   = `containers: [{name: main, image: "example.test/server:1"}]`
)

func (r rig) letGo(namespace string) {
	r.Create("{apiVersion: v1, kind: ConfigMap, metadata: {name: go, namespace: " + namespace + "}}")
}

func jobRef(namespace, name string) kube.Ref {
	return kube.Ref{APIVersion: "batch/v1", Kind: "Job", Namespace: namespace, Name: name}
}

func (r rig) podRuns(namespace, prefix string) bool {
	pods, err := r.Client.Core.CoreV1().Pods(namespace).List(r.T.Context(), metav1.ListOptions{})
	r.Check(err)
	return slices.ContainsFunc(pods.Items, func(pod corev1.Pod) bool {
		return strings.HasPrefix(pod.Name, prefix) && pod.Status.Phase == corev1.PodRunning
	})
}

func (r rig) awaitPod(namespace, prefix string) {
	r.T.Helper()
	r.Eventually("a pod of "+prefix+" runs", func() bool { return r.podRuns(namespace, prefix) })
}

// requireHistory checks the statuses of the release that is named after its namespace.
func (r rig) requireHistory(name string, want ...string) {
	r.T.Helper()
	r.Client.Refresh()
	history, err := charts.HistoryOf(r.T.Context(), r.Client, name, name)
	r.Check(err)
	var got []string
	for _, revision := range history {
		got = append(got, revision.Status.String())
	}
	if !slices.Equal(got, want) {
		r.T.Errorf("release %s has the revisions %v, want %v", name, got, want)
	}
}

func leaseRef() kube.Ref {
	return kube.Ref{APIVersion: "coordination.k8s.io/v1", Kind: "Lease", Namespace: kube.Namespace, Name: kube.LeaseName}
}

func (r rig) leaseHolder() string {
	holder, _ := r.Field(leaseRef(), "spec", "holderIdentity").(string)
	return holder
}

// skipLeaseWait frees a dead run's Lease, for the tests that are not about waiting it out.
func (r rig) skipLeaseWait() {
	if r.Get(leaseRef()) != nil {
		r.Edit(leaseRef(), `{"spec":{"holderIdentity":null}}`)
	}
}

func (r rig) signal(process *harness.Process, signal os.Signal) {
	r.T.Helper()
	r.Check(process.Process.Signal(signal))
}

func (r rig) kill(process *harness.Process) {
	r.signal(process, os.Kill)
	process.Wait()
}

// reaches waits until a trap has sprung, and reports false if the command ended first.
func reaches(process *harness.Process, sprung <-chan struct{}) bool {
	ended := make(chan struct{})
	go func() { process.Wait(); close(ended) }()
	select {
	case <-sprung:
		return true
	case <-ended:
		return false
	}
}

// startUntil starts a command and returns once one of its requests matches. That request is never answered.
func (r rig) startUntil(matches func(*http.Request) bool, args ...string) *harness.Process {
	r.T.Helper()
	hold, sprung := trap()
	r.Inject(when(matches, hold))
	process := r.Start(args...)
	if !reaches(process, sprung) {
		r.T.Fatalf("the command ended before it made the request:\n%s", process.Wait().Text())
	}
	r.Inject(pass)
	return process
}

func (r rig) exits(code int, process *harness.Process, phrases ...string) harness.Result {
	r.T.Helper()
	result := process.Wait()
	if result.Code != code {
		r.T.Fatalf("exit %d, want %d\n%s", result.Code, code, result.Text())
	}
	r.Says(result, phrases...)
	return result
}
