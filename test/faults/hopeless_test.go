package faults

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/stages"
)

func TestWhatCannotSucceedFailsWithItsCause(t *testing.T) {
	r := newRig(t)
	r.each("each hopeless stage fails before its timeout, and each slow one is waited for", failEarly)
	r.each("a missing permission", missingPermission)
	r.each("a full disk under etcd", fullDatabase)
	r.each("a stall is traced to the log of the Job behind it", traceStall)
	r.each("the wrong cluster", wrongCluster)
}

const denyingPolicy = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: house-rules}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps, pods]}]
  validations: [{expression: "!object.metadata.name.startsWith('banned')", message: against the house rules}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: house-rules}
spec: {policyName: house-rules, validationActions: [Deny]}
`

// enforceHouseRules reports false before Kubernetes 1.30, which has no such policies.
func (r rig) enforceHouseRules() bool {
	if _, err := r.Client.Resolve(r.T.Context(), admissionv1.SchemeGroupVersion.WithKind("ValidatingAdmissionPolicy")); errors.Is(err, kube.ErrNotServed) {
		return false
	}
	r.Create(denyingPolicy)
	r.Eventually("the policy is in force", func() bool {
		_, err := r.Client.Core.CoreV1().ConfigMaps("default").Create(r.T.Context(), &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "banned"}}, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		return err != nil
	})
	return true
}

func failEarly(r rig) {
	r.Create("{apiVersion: v1, kind: Namespace, metadata: {name: pod-security, labels: {pod-security.kubernetes.io/enforce: restricted}}}")
	const boom = "sandbox.stackctl/fail: table users is locked"
	// A case with no cause must end ready.
	cases := map[string]struct{ object, cause string }{
		"bad-name":      {deployment("api", "", running("Not/A/Name:")), "InvalidImageName"},
		"no-image":      {deployment("api", "", running("example.test/does-not-exist:1")), "does-not-exist:1"},
		"no-hook-image": {strings.Replace(job("sync", postHook, ""), "job:1", "missing:1", 1), "missing:1"},
		"failed-job":    {job("sync", "", boom), "| table users is locked"},
		"failed-hook":   {job("sync", postHook, boom), "| table users is locked"},
		"invalid":       {configMap("Upper_Case"), "a lowercase RFC 1123 subdomain"},
		"denied-object": {configMap("banned"), "against the house rules"},
		"denied-pod":    {deployment("banned", "", server), "against the house rules"},
		"pod-security":  {job("sync", postHook, ""), "violates PodSecurity"},
		"denied-widget": {"{apiVersion: example.test/v1, kind: Widget, metadata: {name: w, annotations: {sandbox.stackctl/deny: too round}}}", "too round"},
		"rate-limited":  {deployment("api", "sandbox.stackctl/run-for: 2s", running("example.test/rate-limited:1")), ""},
		"slow-registry": {deployment("api", "", running("example.test/slow-registry:1")), ""},
		"unmirrored":    {deployment("api", "", running("example.test/unmirrored:1")), ""},
		"crash-loop":    {deployment("api", `sandbox.stackctl/crashes: "2"`, server), ""},
	}
	if !r.enforceHouseRules() {
		delete(cases, "denied-object")
		delete(cases, "denied-pod")
	}
	for name, c := range cases {
		r.chart(name, c.object)
	}
	r.stages("timeout: 1m", slices.Collect(maps.Keys(cases))...)
	r.Write("webhook.yaml", fmt.Sprintf("stages:\n  operator: {chart: %q, namespace: operator}\n  denied-widget: {needs: [operator]}", r.testdata("operator")))
	last := map[string]stages.Event{}
	for line := range strings.Lines(r.Fails("up", "-f", "stackctl.yaml", "-f", "webhook.yaml", "-o", "json").Stdout) {
		var event stages.Event
		r.Check(json.Unmarshal([]byte(line), &event))
		last[event.Stage] = event
	}
	for name, c := range cases {
		end, want := last[name], stages.Failed
		if c.cause == "" {
			want = stages.Ready
		}
		if end.Type != want || !strings.Contains(end.Message, c.cause) || strings.Contains(end.Message, "timed out") {
			r.T.Errorf("%s ended %s: %s\nwant %s: %s", name, end.Type, end.Message, want, c.cause)
		}
	}

	// With its cause gone, the next run replaces what failed.
	r.chart("failed-job", job("sync", "", ""))
	r.chart("failed-hook", job("sync", postHook, ""))
	r.chart("no-hook-image", job("sync", postHook, ""))
	r.chart("no-image", deployment("api", "", server))
	r.stages("", "failed-job", "failed-hook", "no-hook-image", "no-image")
	r.OK("up")
}

func missingPermission(r rig) {
	r.Create(`{apiVersion: v1, kind: ServiceAccount, metadata: {name: limited, namespace: default}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: limited}
rules:
  - {apiGroups: ["", coordination.k8s.io], resources: ["*"], verbs: ["*"]}
  - {apiGroups: [batch], resources: [jobs], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: limited}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: limited}
subjects: [{kind: ServiceAccount, name: limited, namespace: default}]`)
	token, err := r.Client.Core.CoreV1().ServiceAccounts("default").CreateToken(r.T.Context(), "limited", &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	r.Check(err)
	r.chart("unlisted", deployment("api", "", server))
	r.chart("unwritten", job("sync", "", ""))
	r.stages("", "unlisted", "unwritten")
	r.failsEarly([]string{"up", "--kubeconfig", r.Kubeconfig(r.Site, token.Status.Token)}, `cannot list resource "deployments"`, `cannot create resource "jobs"`)
}

func (r rig) failsEarly(args []string, causes ...string) {
	r.T.Helper()
	result := r.Fails(args...)
	if r.Says(result, causes...); strings.Contains(result.Text(), "timed out") {
		r.T.Errorf("it failed only at the timeout:\n%s", result.Text())
	}
}

// fullDatabase has the proxy give etcd's answer: first to a write, then only to the Lease of a run that is waiting.
func fullDatabase(r rig) {
	const cause = "etcdserver: mvcc: database space exceeded"
	full := answer(http.StatusInternalServerError, cause)
	r.migration("full")
	r.stages("timeout: 1m", "full")
	r.Inject(when(isWrite, full))
	r.failsEarly([]string{"up"}, cause)

	r.Inject(pass)
	process := r.Start("up")
	r.awaitPod("full", "b-sync")
	r.Inject(when(func(request *http.Request) bool { return request.Method != http.MethodGet }, full))
	if text := r.exits(1, process, cause).Text(); strings.Contains(text, "timed out") {
		r.T.Errorf("it failed only at the timeout:\n%s", text)
	}
}

func traceStall(r rig) {
	const waitsFor = `initContainers: [{name: init, image: "example.test/kubernetes-entrypoint:1", env: [{name: DEPENDENCY_JOBS, value: %s}]}], `
	crashing := strings.NewReplacer("backoffLimit: 0", "backoffLimit: 1000", "Never", "OnFailure").Replace(job("db-init", "", "sandbox.stackctl/fail: access denied for root"))
	r.chart("stalled", deployment("api", "", fmt.Sprintf(waitsFor, "db-sync")+server), crashing,
		strings.Replace(job("db-sync", "", ""), "restartPolicy", fmt.Sprintf(waitsFor, "db-init")+"restartPolicy", 1))
	r.stages("timeout: 2s", "stalled")
	var text string
	r.Eventually("a run times out after the pods have started", func() bool {
		text = r.Fails("up").Text()
		return strings.Count(text, "waits in init container") >= 3 && strings.Contains(text, "| access denied")
	})
	rest := text
	for _, link := range []string{"Error: stalled: timed out", "Deployment stalled/api", "pod api-", "waits for Job stalled/db-sync", "waits for Job stalled/db-init", "| access denied for root"} {
		var found bool
		if _, rest, found = strings.Cut(rest, link); !found {
			r.T.Fatalf("the trace lacks %q at its place:\n%s", link, text)
		}
	}
}
