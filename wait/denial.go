package wait

import (
	"context"
	"slices"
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
	template, _, _ := unstructured.NestedMap(live.Object, "spec", "template")
	pod := &unstructured.Unstructured{Object: template}
	pod.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Pod"))
	pod.SetNamespace(owner.Namespace)
	pod.SetName(owner.Name + "-0")
	pod.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(live, live.GroupVersionKind())})
	err = tryCreate(ctx, view, pod)
	if err == nil || !slices.ContainsFunc([]string{"denied the request", "denied request", "violates PodSecurity"}, func(phrase string) bool { return strings.Contains(err.Error(), phrase) }) {
		return nil
	}
	return err
}
