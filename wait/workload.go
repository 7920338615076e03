package wait

import (
	"context"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/stackctl/stackctl/kube"
)

var workloadKinds = []string{"Deployment", "StatefulSet", "DaemonSet"}

func rollout(written Applied) Gate {
	return Gate{Subject: written.Ref, awaitsPods: true, check: func(ctx context.Context, view *kube.View) (Status, error) {
		live, err := view.Object(ctx, written.Ref)
		if status := present(live, written); err != nil || status.State != Ready {
			return status, err
		}
		status := RolledOut(live)
		if daemons, isDaemonSet := live.(*appsv1.DaemonSet); isDaemonSet && status.State == Pending {
			return onReachableNodes(ctx, view, written.Ref, daemons)
		}
		return status, nil
	}}
}

// onReachableNodes judges a DaemonSet without the pods of nodes that have stopped reporting,
// or one dead compute would block every change.
func onReachableNodes(ctx context.Context, view *kube.View, ref kube.Ref, daemons *appsv1.DaemonSet) (Status, error) {
	silent, err := view.List(ctx, kube.Core("Node", "", ""), unreachable)
	if err != nil || len(silent) == 0 {
		return RolledOut(daemons), err
	}
	owned := func(pod metav1.Object) bool { return metav1.IsControlledBy(pod, daemons) }
	pods, err := view.List(ctx, kube.Core("Pod", ref.Namespace, ""), owned)
	var lost []string
	for _, node := range silent {
		onNode := func(pod metav1.Object) bool { return pod.(*corev1.Pod).Spec.NodeName == node.GetName() }
		if slices.ContainsFunc(pods, onNode) {
			lost = append(lost, node.GetName())
		}
	}
	reachable := *daemons
	reachable.Status.DesiredNumberScheduled -= int32(len(lost))
	if len(lost) == 0 || reachable.Status.DesiredNumberScheduled < 1 || RolledOut(&reachable).State != Ready {
		return RolledOut(daemons), err
	}
	return Status{State: Ready, Reason: "is ready except on unreachable nodes: " + strings.Join(lost, ", ")}, err
}

// RolledOut judges a Deployment, StatefulSet or DaemonSet.
func RolledOut(workload metav1.Object) Status {
	var hindrance string
	var observed int64
	var want, updated, available, total, mustUpdate int32
	switch w := workload.(type) {
	case *appsv1.Deployment:
		for _, condition := range w.Status.Conditions {
			if condition.Type == appsv1.DeploymentReplicaFailure && condition.Status == corev1.ConditionTrue {
				return hindered(telling("%s", condition.Message), deploymentHindrance(w))
			}
		}
		observed, want = w.Status.ObservedGeneration, ptr.Deref(w.Spec.Replicas, 1)
		updated, available, total = w.Status.UpdatedReplicas, w.Status.AvailableReplicas, w.Status.Replicas
		mustUpdate, hindrance = want, deploymentHindrance(w)
	case *appsv1.StatefulSet:
		observed, want = w.Status.ObservedGeneration, ptr.Deref(w.Spec.Replicas, 1)
		updated, available, total = w.Status.UpdatedReplicas, w.Status.ReadyReplicas, w.Status.Replicas
		if w.Spec.UpdateStrategy.Type != appsv1.OnDeleteStatefulSetStrategyType {
			mustUpdate = want - partitionOf(w)
		}
	case *appsv1.DaemonSet:
		observed, want = w.Status.ObservedGeneration, w.Status.DesiredNumberScheduled
		updated, available = w.Status.UpdatedNumberScheduled, w.Status.NumberAvailable
		total = min(want, w.Status.CurrentNumberScheduled)
		if w.Spec.UpdateStrategy.Type != appsv1.OnDeleteDaemonSetStrategyType {
			mustUpdate = want
		}
	}
	if held := heldBack(workload); held != "" && updated < total {
		hindrance = fmt.Sprintf("%d of %d pods lack the present spec: %s", total-updated, total, held)
	}
	switch {
	case observed < workload.GetGeneration():
		return pending("its controller has not seen generation %d", workload.GetGeneration())
	case updated < mustUpdate:
		return hindered(pending("%d of %d pods updated", updated, want), hindrance)
	case total > want:
		return hindered(pending("%d old pods remain", total-want), hindrance)
	case available < want:
		return hindered(pending("%d of %d pods ready", available, want), hindrance)
	case updated < total:
		return Status{State: Ready, Reason: "is ready, but " + hindrance}
	}
	return ready()
}

// holdsUpRollout reports whether an unready pod keeps its StatefulSet from ever replacing it. In order, the controller
// waits for each pod to turn ready first, even for one whose revision has since been given up.
func holdsUpRollout(owner metav1.Object, pod *corev1.Pod) bool {
	set, isSet := owner.(*appsv1.StatefulSet)
	return isSet && set.Spec.PodManagementPolicy != appsv1.ParallelPodManagement &&
		set.Status.ObservedGeneration == set.Generation &&
		pod.Labels[appsv1.ControllerRevisionHashLabelKey] != set.Status.UpdateRevision
}

// Stranded reports whether a pod holds up its StatefulSet on a revision that never rolled out and is no longer wanted.
// An unready pod of the revision that did roll out is not: it may be recovering its data.
func Stranded(set *appsv1.StatefulSet, pod *corev1.Pod) bool {
	return metav1.IsControlledBy(pod, set) && pod.DeletionTimestamp == nil && !PodReady(pod) &&
		set.Spec.UpdateStrategy.Type == appsv1.RollingUpdateStatefulSetStrategyType && holdsUpRollout(set, pod) &&
		pod.Labels[appsv1.ControllerRevisionHashLabelKey] != set.Status.CurrentRevision
}
