package deploy

import (
	"context"
	"errors"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/wait"
)

// strandedEvery is long enough that a step with nothing to wait for never looks.
const strandedEvery = 2 * time.Second

// awaitRollouts waits for a step's gates, and meanwhile deletes the pods that a given-up change has stranded.
// That cannot be done with the write, since an operator changes its StatefulSets only later.
func (s *stepRun) awaitRollouts(ctx context.Context, applied manifests.Inventory) error {
	owners := slices.DeleteFunc(slices.Clone(applied), func(entry manifests.Entry) bool {
		return !entry.Custom() && !entry.Is("StatefulSet")
	})
	if len(owners) == 0 {
		return s.await(ctx, gatesOf(s.step, applied))
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	ended := make(chan error, 1)
	go func() { ended <- s.await(ctx, gatesOf(s.step, applied)) }()
	var failure error
	for {
		select {
		case err := <-ended:
			if err != nil {
				return errors.Join(err, failure)
			}
			return nil
		case <-time.After(strandedEvery):
			// The gates may pass all the same, so a failure here only adds to theirs.
			if err := s.renewStranded(ctx, owners); ctx.Err() == nil {
				failure = err
			}
		}
	}
}

func (s *stepRun) renewStranded(ctx context.Context, owners manifests.Inventory) error {
	view, operated, podKind := s.client.View(), ownedBy(owners), kube.Core("Pod", "", "")
	sets, err := view.List(ctx, appsKind("StatefulSet"), func(set metav1.Object) bool {
		return holds(owners, set.GetUID()) || operated(set)
	})
	if err != nil {
		return err
	}
	for _, set := range sets {
		pods, err := view.List(ctx, podKind, func(pod metav1.Object) bool {
			return wait.Stranded(set.(*appsv1.StatefulSet), pod.(*corev1.Pod))
		})
		if err != nil {
			return err
		}
		for _, pod := range pods {
			if err := s.renewPod(ctx, entryOf(podKind, pod)); err != nil {
				return err
			}
		}
	}
	return nil
}
