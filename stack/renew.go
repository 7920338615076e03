package stack

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stages"
	"github.com/stackctl/stackctl/wait"
)

// renewOperated is reinstall's part for what operators run for a step's custom resources. It replaces the pods of
// their StatefulSets: the unready ones at once, then the others singly and only while all is well, to keep a quorum.
func (r *stepRun) renewOperated(ctx context.Context, known, applied manifests.Inventory) error {
	// A resource that this run created has a new UID, so its first start is not cut short.
	operated := known.Where(func(entry manifests.Entry) bool { return entry.Custom() && applied.Has(entry.Ref) }).Operates
	if err := r.noteUnrenewed(ctx, operated); err != nil {
		return err
	}
	sets, err := manifests.Find(ctx, r.stage.run.client, operated, kube.Apps("StatefulSet", "", ""))
	if err != nil || len(sets) == 0 {
		return err
	}
	podKind := kube.Core("Pod", "", "")
	pods, err := r.stage.run.client.View().List(ctx, podKind, sets.Operates)
	if err != nil {
		return err
	}
	var serving manifests.Inventory
	healthy := gatesOf(r.step, applied)
	for _, pod := range pods {
		entry := manifests.EntryOf(podKind, pod)
		if wait.PodReady(pod.(*corev1.Pod)) {
			serving = append(serving, entry)
			continue
		}
		if err := r.renewPod(ctx, entry); err != nil {
			return err
		}
		healthy = append(healthy, wait.Gone(entry.Ref, entry.UID))
	}
	for _, set := range sets {
		healthy = append(healthy, wait.Derive(set.Applied, nil)...)
	}
	for _, pod := range slices.Backward(serving) {
		if err := r.stage.writer().Await(ctx, healthy); err != nil {
			return err
		}
		// A changed resource has its operator replace or drop the pods itself.
		live, err := r.stage.run.client.View().Object(ctx, pod.Ref)
		if err == nil && live != nil && live.GetUID() == pod.UID {
			if err = r.renewPod(ctx, pod); err == nil {
				err = r.stage.writer().Await(ctx, []wait.Gate{wait.Replaced(pod.Ref, pod.UID)})
			}
		}
		if err != nil {
			return err
		}
	}
	return r.stage.writer().Await(ctx, healthy)
}

func (r *stepRun) renewPod(ctx context.Context, pod manifests.Entry) error {
	if err := r.stage.run.client.Delete(ctx, pod.Ref, pod.UID); err != nil {
		return err
	}
	r.stage.report(stages.Changed, string(manifests.Recreate)+" "+pod.String())
	return nil
}

// noteUnrenewed names the other workloads. Rook's daemons are such:
// a ready pod does not show that Ceph can spare the next.
func (r *stepRun) noteUnrenewed(ctx context.Context, operated func(metav1.Object) bool) error {
	left, err := manifests.Find(ctx, r.stage.run.client, operated,
		kube.Apps("Deployment", "", ""), kube.Apps("DaemonSet", "", ""))
	var names []string
	for _, workload := range left {
		names = append(names, workload.Name)
	}
	if len(names) > 0 {
		r.stage.report(stages.Notice, "left running, since only their operator knows when each can stop: "+listOf(names))
	}
	return err
}
