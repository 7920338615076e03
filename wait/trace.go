package wait

import (
	"cmp"
	"context"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/kube"
)

const (
	deepestTrace = 16
	// mostBranches bounds how many of a pod's unmet dependencies are followed. The others are only named.
	mostBranches = 3
)

// tracer follows an unready object to the root of the stall: from a Service to what it selects, from a workload to
// its pod, from the pod to what its init container waits for, and so on, ending with a log.
// It only adds detail to a gate's verdict, so where it cannot look it says nothing.
type tracer struct {
	view  *kube.View
	lines []string
	// reason is what the gate has said already.
	reason string
	// path leads to the object at hand, and seen holds all that have been followed.
	path, seen []kube.Key
}

func trace(ctx context.Context, view *kube.View, finding Finding) string {
	t := &tracer{view: view, reason: finding.Reason}
	subject := *cmp.Or(finding.behind, finding.traced, &finding.Subject)
	state, found := t.state(ctx, subject)
	// An object that is gone is no news to a gate on it, but a Service's gate looks only at endpoints.
	if state != "" && !strings.Contains(finding.Reason, state) && (found || subject.Is("Service")) {
		t.say(subject.String() + ": " + state)
	}
	if found {
		t.descend(ctx, subject)
	}
	return strings.Join(append([]string{""}, t.lines...), "\n    ")
}

func (t *tracer) say(lines ...string) { t.lines = append(t.lines, lines...) }

// follow names an object after the words that lead to it, and goes on to what holds it back.
func (t *tracer) follow(ctx context.Context, lead string, ref kube.Ref) {
	line := lead + " " + ref.String()
	switch {
	case slices.Contains(t.path, ref.Key()):
		t.say(line + ": they wait for each other")
	case slices.Contains(t.seen, ref.Key()):
		t.say(line + ", as above")
	default:
		state, found := t.state(ctx, ref)
		t.say(strings.TrimSuffix(line+": "+state, ": "))
		if found && len(t.path) < deepestTrace {
			t.descend(ctx, ref)
		}
	}
}

// state says what an object itself shows of its trouble, and whether there is anything to follow.
func (t *tracer) state(ctx context.Context, ref kube.Ref) (state string, found bool) {
	if ref.APIVersion == "" {
		return "", ref.Kind == "pods" // a gate on no one object
	}
	live, err := t.read(ctx, ref)
	if err != nil {
		return "", false
	}
	if status := present(live, Applied{}); status.State != Ready {
		return status.Reason, false
	}
	switch live := live.(type) {
	case *batchv1.Job:
		return JobStatus(live).Reason, true
	case *unstructured.Unstructured:
		return cmp.Or(Complaint(live), hindrance(live)), true
	}
	if ref.Is(workloadKinds...) {
		return cmp.Or(RolledOut(live).Reason, wantsNoPods(live)), true
	}
	return "", true
}

func (t *tracer) read(ctx context.Context, ref kube.Ref) (metav1.Object, error) {
	if ref.Is(workloadKinds...) || ref.Is("Job", "Pod") {
		return t.view.Object(ctx, ref)
	}
	live, err := t.view.Get(ctx, ref)
	if kube.Absent(err) {
		return nil, nil
	}
	return live, err
}

func (t *tracer) descend(ctx context.Context, ref kube.Ref) {
	t.path, t.seen = append(t.path, ref.Key()), append(t.seen, ref.Key())
	defer func() { t.path = t.path[:len(t.path)-1] }()
	switch {
	case ref.Kind == "pods":
		app := map[string]string{"app": ref.Name}
		t.selected(ctx, "the gate counts", selection{namespace: ref.Namespace, labels: app})
	case ref.Is("Service"):
		t.service(ctx, ref)
	case ref.Kind == "APIService":
		t.apiService(ctx, ref)
	case ref.Custom():
		t.owned(ctx, ref)
	default:
		t.pods(ctx, ref)
	}
}

func (t *tracer) pods(ctx context.Context, owner kube.Ref) {
	pod, trouble := troubledPod(ctx, t.view, owner)
	if pod != nil {
		t.say(trouble.Reason)
		t.pod(ctx, pod)
	} else if failure := creationFailure(ctx, t.view, owner); !strings.Contains(t.reason, failure) {
		t.say(failure)
	}
}

func (t *tracer) pod(ctx context.Context, pod *corev1.Pod) {
	unmet := awaitedBy(ctx, t.view, pod)
	if len(unmet) == 0 {
		t.say(logOrWarning(ctx, t.view, pod)...)
	}
	lead := "which waits for"
	for i, awaited := range unmet {
		switch {
		case i >= mostBranches:
			t.say(lead + " " + awaited.String())
		case awaited.ref.Name != "":
			t.follow(ctx, lead, awaited.ref)
		case awaited.ref.Kind == "Job":
			t.say(lead + " " + awaited.String() + ": there is none")
		default:
			t.say(lead + " " + awaited.String())
			t.selected(ctx, "which is", awaited.selection)
		}
		lead = "pod " + pod.Name + " also waits for"
	}
}

// owned follows a custom resource to an unready workload or Job that its operator has made for it.
func (t *tracer) owned(ctx context.Context, ref kube.Ref) {
	owner, err := t.view.Get(ctx, ref)
	if err != nil {
		return
	}
	for _, made := range listKinds(ctx, t.view, ref.Namespace, "Deployment", "StatefulSet", "DaemonSet", "Job") {
		owns := func(reference metav1.OwnerReference) bool { return reference.UID == owner.GetUID() }
		if slices.ContainsFunc(made.live.GetOwnerReferences(), owns) && !made.ready() {
			t.follow(ctx, "which owns", made.ref)
			return
		}
	}
}
