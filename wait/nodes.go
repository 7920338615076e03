package wait

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/kube"
)

func untainted(key string) Gate {
	subject := kube.Ref{Kind: "taint", Name: key}
	return Gate{Subject: subject, check: func(ctx context.Context, view *kube.View) (Status, error) {
		tainted, err := view.List(ctx, kube.Core("Node", "", ""), func(node metav1.Object) bool {
			hasKey := func(taint corev1.Taint) bool { return taint.Key == key }
			return !unreachable(node) && slices.ContainsFunc(node.(*corev1.Node).Spec.Taints, hasKey)
		})
		if len(tainted) > 0 {
			return pending("is still on node %s", tainted[0].GetName()), err
		}
		return ready(), err
	}}
}

func spread(namespace, app string, want int) Gate {
	subject := kube.Ref{Kind: "pods", Namespace: namespace, Name: app}
	return Gate{Subject: subject, check: func(ctx context.Context, view *kube.View) (Status, error) {
		pods, err := view.List(ctx, kube.Core("Pod", namespace, ""), func(pod metav1.Object) bool {
			return pod.GetLabels()["app"] == app && PodReady(pod.(*corev1.Pod))
		})
		nodes := map[string]bool{}
		for _, pod := range pods {
			nodes[pod.(*corev1.Pod).Spec.NodeName] = true
		}
		if len(nodes) < want {
			return pending("are ready on %d of the %d nodes that are needed", len(nodes), want), err
		}
		return ready(), err
	}}
}
