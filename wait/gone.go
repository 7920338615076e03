package wait

import (
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/stackctl/stackctl/kube"
)

// Gone waits until the object with the given UID no longer exists, and says what holds it.
func Gone(ref kube.Ref, uid types.UID) Gate {
	return Gate{Subject: ref, check: func(ctx context.Context, view *kube.View) (Status, error) {
		live, err := view.Object(ctx, ref)
		if err != nil || live == nil || live.GetUID() != uid {
			return ready(), err
		}
		status := pending("is being deleted%s", heldBy(live))
		if ref.GVK().Group == rookGroup {
			if blocker := rookBlocker(ctx, view, ref); blocker != "" {
				status = telling("%s: %s", status.Reason, blocker)
			}
		}
		return status, nil
	}}
}

func heldBy(object metav1.Object) string {
	var holders []string
	for _, finalizer := range object.GetFinalizers() {
		holders = append(holders, "finalizer "+finalizer)
	}
	if namespace, isNamespace := object.(*corev1.Namespace); isNamespace {
		for _, condition := range namespace.Status.Conditions {
			if condition.Status == corev1.ConditionTrue {
				holders = append(holders, condition.Message)
			}
		}
	}
	if len(holders) == 0 {
		return ""
	}
	return ", held by: " + strings.Join(holders, "; ")
}
