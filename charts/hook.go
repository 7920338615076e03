package charts

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/release"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/wait"
)

// runAnnotation says which revision made a hook's object, so that a resumed revision keeps what it already has.
const runAnnotation = "stackctl.io/hook-run"

// hook is an object that is made at a point in a release's life.
type hook struct {
	object manifests.Object
	record *release.Hook
}

func (h hook) ref() kube.Ref { return kube.RefOf(h.object) }

func (h hook) entry() manifests.Entry {
	entry := manifests.Named(h.ref())
	entry.Hook, entry.Transient, entry.Release = true, !h.lasts(), manifests.ReleaseOf(h.object)
	return entry
}

func (h hook) deletedOn(policy release.HookDeletePolicy) bool {
	return slices.Contains(h.record.DeletePolicies, policy)
}

// deploys reports whether the hook runs on an install or an upgrade, rather than on a test or a removal.
func (h hook) deploys() bool {
	return slices.ContainsFunc(h.record.Events, func(event release.HookEvent) bool {
		return strings.HasSuffix(string(event), string(Install)) || strings.HasSuffix(string(event), string(Upgrade))
	})
}

// lasts reports whether the hook's object stays once the release is deployed.
func (h hook) lasts() bool {
	spec, _ := h.object.Object["spec"].(map[string]any)
	expires := h.deletedOn(release.HookSucceeded) || spec["ttlSecondsAfterFinished"] != nil
	return h.deploys() && !expires && h.record.Name != ""
}

// isVessel reports whether the hook is only a place for what is put in it later, such as Keystone's keys.
func (h hook) isVessel() bool {
	for _, text := range manifests.Texts(h.object) {
		if text != "" {
			return false
		}
	}
	return manifests.IsData(h.ref(), &metav1.ObjectMeta{})
}

// hooksOn lists, in Helm's order, the hooks of an event. One that has only a generateName gets a name that
// follows from the run: were the server to choose, a repeated request or a resumed run would start it twice.
func (r *Release) hooksOn(event, run string) (hooks []hook) {
	for position, one := range r.hooks {
		if !slices.Contains(one.record.Events, release.HookEvent(event)) {
			continue
		}
		if one.object.GetName() == "" {
			suffix := sha256.Sum256(fmt.Append(nil, r.name(), run, position))
			one.object = one.object.DeepCopy()
			one.object.SetName(fmt.Sprintf("%.57s%.3x", one.object.GetGenerateName(), suffix))
		}
		hooks = append(hooks, one)
	}
	slices.SortStableFunc(hooks, func(a, b hook) int {
		return cmp.Or(a.record.Weight-b.record.Weight, strings.Compare(a.record.Name, b.record.Name))
	})
	return hooks
}

// outcome judges a hook's live object. Any but a Job or a pod succeeds by existing.
func outcome(live metav1.Object) release.HookPhase {
	state := wait.Ready
	switch live := live.(type) {
	case *batchv1.Job:
		state = wait.JobStatus(live).State
	case *corev1.Pod:
		state = map[corev1.PodPhase]wait.State{
			corev1.PodSucceeded: wait.Ready, corev1.PodFailed: wait.Failed,
		}[live.Status.Phase]
	}
	return map[wait.State]release.HookPhase{
		wait.Pending: release.HookPhaseRunning, wait.Ready: release.HookPhaseSucceeded, wait.Failed: release.HookPhaseFailed,
	}[state]
}

// servesAsItIs reports whether an object that exists already stands for the hook in this run.
func (h hook) servesAsItIs(live metav1.Object, run string) bool {
	resumed := live.GetAnnotations()[runAnnotation] == run && outcome(live) != release.HookPhaseFailed
	return live.GetDeletionTimestamp() == nil && (resumed || h.isVessel())
}

// mayReplace reports whether the chart's delete policy lets an earlier object of the hook go.
// One that failed goes whatever the policy, or no later run could succeed.
func (h hook) mayReplace(live metav1.Object) bool {
	return len(h.record.DeletePolicies) == 0 || outcome(live) != release.HookPhaseSucceeded ||
		h.deletedOn(release.HookBeforeHookCreation) || h.deletedOn(release.HookSucceeded)
}
