package wait

import (
	"context"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/kube"
)

// Vacated waits until the pods of a deleted workload have ended. If the workload is back, its new pods do not count.
func Vacated(workload kube.Ref) Gate {
	return Gate{Subject: workload, check: func(ctx context.Context, view *kube.View) (Status, error) {
		live, err := view.Object(ctx, workload)
		if err != nil {
			return Status{}, err
		}
		pods, err := view.List(ctx, kube.Core("Pod", workload.Namespace, ""), func(pod metav1.Object) bool {
			return Runs(workload, pod) && (live == nil || pod.GetDeletionTimestamp() != nil)
		})
		if err != nil {
			return Status{}, err
		}
		var holdouts []holdout
		for _, object := range pods {
			// A finished pod needs nothing more, unless it has a volume to give back.
			if pod := object.(*corev1.Pod); (!Finished(pod) || len(ClaimsOf(pod)) > 0) && !orphaned(ctx, view, workload, pod) {
				holdouts = append(holdouts, holdout{pod.Spec.NodeName, "pod " + pod.Name + " has not ended" + heldBy(pod)})
			}
		}
		return unlessHeld(ctx, view, holdouts)
	}}
}

// orphaned reports whether a workload was deleted without its ReplicaSets or Jobs, whose pods then go on running.
func orphaned(ctx context.Context, view *kube.View, workload kube.Ref, pod *corev1.Pod) bool {
	if pod.DeletionTimestamp != nil || !workload.Is("Deployment", "CronJob") {
		return false
	}
	owner := metav1.GetControllerOfNoCopy(pod)
	ownerRef := kube.Ref{APIVersion: owner.APIVersion, Kind: owner.Kind, Namespace: pod.Namespace, Name: owner.Name}
	between, _ := view.Object(ctx, ownerRef)
	return between != nil && metav1.GetControllerOfNoCopy(between) == nil
}

// Runs tells a workload's pods by their owner's name, which outlasts the workload and what lay between the two.
func Runs(workload kube.Ref, pod metav1.Object) bool {
	owner := metav1.GetControllerOfNoCopy(pod)
	switch {
	case pod.GetNamespace() != workload.Namespace:
		return false
	case workload.Is("Pod"):
		return pod.GetName() == workload.Name
	case owner == nil:
		return false
	case workload.Is("Deployment"):
		hash := pod.GetLabels()[appsv1.DefaultDeploymentUniqueLabelKey]
		return owner.Kind == "ReplicaSet" && owner.Name == workload.Name+"-"+hash
	case workload.Is("CronJob"):
		minute, named := strings.CutPrefix(owner.Name, workload.Name+"-")
		return owner.Kind == "Job" && named && len(minute) >= 8 && strings.Trim(minute, "0123456789") == ""
	}
	return owner.Kind == workload.Kind && owner.Name == workload.Name
}

// Finished reports whether all of a pod's containers have ended for good.
func Finished(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

// ClaimsOf names the claims that a pod mounts.
func ClaimsOf(pod *corev1.Pod) (claims []kube.Ref) {
	for _, volume := range pod.Spec.Volumes {
		if source := volume.PersistentVolumeClaim; source != nil {
			claims = append(claims, kube.Core("PersistentVolumeClaim", pod.Namespace, source.ClaimName))
		}
	}
	return claims
}

// Detached waits until no volume of a CSI driver is attached to a node: only the driver can unmount and detach one.
func Detached(driver kube.Ref) Gate {
	return Gate{Subject: driver, check: func(ctx context.Context, view *kube.View) (Status, error) {
		attachments, err := view.List(ctx, kube.Ref{APIVersion: "storage.k8s.io/v1", Kind: "VolumeAttachment"}, nil)
		if err != nil {
			return Status{}, err
		}
		var holdouts []holdout
		for _, object := range attachments {
			attachment := object.(*storagev1.VolumeAttachment).Spec
			if volume := attachment.Source.PersistentVolumeName; attachment.Attacher == driver.Name && volume != nil {
				reason := "volume " + *volume + " is still attached to node " + attachment.NodeName
				holdouts = append(holdouts, holdout{attachment.NodeName, reason})
			}
		}
		return unlessHeld(ctx, view, holdouts)
	}}
}

// holdout is something that a node has yet to let go of.
type holdout struct{ node, reason string }

// unlessHeld passes over the nodes that have stopped reporting: they never confirm anything.
func unlessHeld(ctx context.Context, view *kube.View, holdouts []holdout) (Status, error) {
	status := ready()
	for _, held := range holdouts {
		node, err := view.Object(ctx, kube.Core("Node", "", held.node))
		if err != nil || node == nil || !unreachable(node) {
			return pending("%s", held.reason), err
		}
		status.Reason = "node " + held.node + " is unreachable, so it was not waited for: " + held.reason
	}
	return status, nil
}

func unreachable(node metav1.Object) bool {
	return slices.ContainsFunc(node.(*corev1.Node).Status.Conditions, func(condition corev1.NodeCondition) bool {
		return condition.Type == corev1.NodeReady && condition.Status == corev1.ConditionUnknown
	})
}
