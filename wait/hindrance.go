package wait

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"

	"github.com/stackctl/stackctl/kube"
)

// hindered adds to a pending status why it may stay so.
func hindered(status Status, why string) Status {
	if status.State != Pending || why == "" {
		return status
	}
	return telling("%s; %s", status.Reason, why)
}

// hindrance says that a resource is paused or degraded. Neither keeps one that is otherwise ready from passing.
func hindrance(live *unstructured.Unstructured) string {
	var reasons []string
	if mark := pauseMark(live); mark != "" {
		reasons = append(reasons, "it is paused by "+mark)
	}
	for _, bad := range []string{"Paused", "Suspended", "Degraded", "Failed", "Error"} {
		if found := conditionOf(live, bad); found.Status == "True" {
			reasons = append(reasons, fmt.Sprintf("it reports %s: %s", bad, found.why()))
		} else if strings.EqualFold(statusText(live, "phase"), bad) {
			reasons = append(reasons, strings.TrimSuffix("it reports "+bad+": "+statusText(live, "message"), ": "))
		}
	}
	return strings.Join(reasons, "; ")
}

// pauseMark returns the field, label or annotation that tells an operator to leave an object alone.
func pauseMark(live *unstructured.Unstructured) string {
	for _, field := range []string{"paused", "pause", "suspend", "suspended"} {
		if set, _, _ := unstructured.NestedBool(live.Object, "spec", field); set {
			return "spec." + field
		}
	}
	names := []string{"paused", "pause", "suspend", "suspended", "pausereconciliation", "do_not_reconcile"}
	for _, marks := range []map[string]string{live.GetLabels(), live.GetAnnotations()} {
		for _, key := range slices.Sorted(maps.Keys(marks)) {
			if slices.Contains(names, strings.ToLower(path.Base(key))) && marks[key] != "false" {
				return key
			}
		}
	}
	return ""
}

func deploymentHindrance(deployment *appsv1.Deployment) string {
	if deployment.Spec.Paused {
		return "it is paused by spec.paused"
	}
	for _, condition := range deployment.Status.Conditions {
		current := deployment.Status.ObservedGeneration >= deployment.Generation
		if current && condition.Reason == "ProgressDeadlineExceeded" {
			return "it is past its progress deadline: " + condition.Message
		}
	}
	return ""
}

func partitionOf(set *appsv1.StatefulSet) int32 {
	rolling := ptr.Deref(set.Spec.UpdateStrategy.RollingUpdate, appsv1.RollingUpdateStatefulSetStrategy{})
	return ptr.Deref(rolling.Partition, 0)
}

// heldBack says what keeps a workload's controller from replacing all its pods, if anything does.
func heldBack(workload metav1.Object) string {
	const onDelete = "the update strategy OnDelete replaces only pods that you delete"
	switch w := workload.(type) {
	case *appsv1.StatefulSet:
		if w.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
			return onDelete
		}
		if partition := partitionOf(w); partition > 0 {
			return fmt.Sprintf("the partition %d holds back the pods below it", partition)
		}
	case *appsv1.DaemonSet:
		if w.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType {
			return onDelete
		}
	}
	return ""
}

// outdated says why an unready pod of a StatefulSet does not get the present spec, if it does not.
func outdated(owner metav1.Object, pod *corev1.Pod) string {
	set, isSet := owner.(*appsv1.StatefulSet)
	if !isSet || set.Status.ObservedGeneration != set.Generation ||
		pod.Labels[appsv1.ControllerRevisionHashLabelKey] == set.Status.UpdateRevision {
		return ""
	}
	ordinal, _ := strconv.Atoi(strings.TrimPrefix(pod.Name, set.Name+"-"))
	switch {
	case set.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType || ordinal < int(partitionOf(set)):
		return "it has an earlier spec, and " + heldBack(set)
	case holdsUpRollout(set, pod):
		return "it has an earlier spec, and is replaced only once it is ready or you delete it"
	}
	return ""
}

// wantsNoPods explains a workload that is rolled out and yet backs nothing.
func wantsNoPods(workload metav1.Object) string {
	var replicas *int32
	switch w := workload.(type) {
	case *appsv1.Deployment:
		replicas = w.Spec.Replicas
	case *appsv1.StatefulSet:
		replicas = w.Spec.Replicas
	case *appsv1.DaemonSet:
		if w.Status.DesiredNumberScheduled == 0 {
			return "no node suits its pods"
		}
	}
	if ptr.Deref(replicas, 1) == 0 {
		return "is scaled to 0 replicas"
	}
	return ""
}

// creationFailure returns why a controller could not make a pod. Only a Deployment has that in its status.
func creationFailure(ctx context.Context, view *kube.View, owner kube.Ref) string {
	if !owner.Is("StatefulSet", "DaemonSet", "Job") {
		return ""
	}
	live, _ := view.Object(ctx, owner)
	if live == nil || (listed{owner, live}).ready() {
		return ""
	}
	// Events outlive their cause, so a later success overrules a failure.
	var latest corev1.Event
	for _, event := range eventsOf(ctx, view, live, "") {
		creation := event.Reason == "FailedCreate" || event.Reason == "SuccessfulCreate"
		if creation && !event.LastTimestamp.Before(&latest.LastTimestamp) {
			latest = event
		}
	}
	if latest.Reason != "FailedCreate" {
		return ""
	}
	return "its controller cannot create a pod: " + latest.Message
}
