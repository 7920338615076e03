package wait

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/stackctl/stackctl/kube"
)

// Replaced waits until a ready pod has the name of one that was deleted.
func Replaced(pod kube.Ref, old types.UID) Gate {
	return Gate{Subject: pod, check: func(ctx context.Context, view *kube.View) (Status, error) {
		live, err := view.Object(ctx, pod)
		switch {
		case err != nil || live == nil:
			return pending("has not been made again"), err
		case live.GetUID() == old:
			return pending("has not ended%s", heldBy(live)), nil
		case !PodReady(live.(*corev1.Pod)):
			return pending("is not ready again"), nil
		}
		return ready(), nil
	}}
}
