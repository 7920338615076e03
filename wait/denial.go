package wait

import (
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/kube"
)

// podDenial returns why admission refuses the pods of an owner that has none, or nil. A controller
// only notes that in events, which outlive their cause; a dry run asks about the present.
func podDenial(ctx context.Context, view *kube.View, owner kube.Ref) error {
	if pods, template, _ := podsOf(ctx, view, owner); len(pods) > 0 || len(template.Containers) == 0 {
		return nil
	}
	live, err := view.Get(ctx, owner)
	if err != nil {
		return nil
	}
	return TemplateDenial(ctx, view, live, live)
}

// TemplateDenial returns why admission would refuse a pod of the workload's template that belongs to owner, or nil.
func TemplateDenial(ctx context.Context, view *kube.View, workload, owner *unstructured.Unstructured) error {
	template, found, _ := unstructured.NestedMap(workload.Object, "spec", "template")
	if !found {
		return nil
	}
	pod := &unstructured.Unstructured{Object: template}
	pod.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Pod"))
	pod.SetNamespace(owner.GetNamespace())
	pod.SetName(owner.GetName() + "-0")
	pod.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(owner, owner.GroupVersionKind())})
	err := tryCreate(ctx, view, pod)
	for _, phrase := range []string{"denied the request", "denied request", "violates PodSecurity"} {
		if err != nil && strings.Contains(err.Error(), phrase) {
			return err
		}
	}
	return nil
}
