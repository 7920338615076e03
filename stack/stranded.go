package stack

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
func (r *stepRun) awaitRollouts(ctx context.Context, applied manifests.Inventory) error {
	owners := applied.Where(func(entry manifests.Entry) bool { return entry.Custom() || entry.Is("StatefulSet") })
	if len(owners) == 0 {
		return r.stage.writer().Await(ctx, gatesOf(r.step, applied))
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	ended := make(chan error, 1)
	go func() { ended <- r.stage.writer().Await(ctx, gatesOf(r.step, applied)) }()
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
			err := r.renewStranded(ctx, owners)
			if ctx.Err() == nil {
				failure = err
			}
		}
	}
}

func (r *stepRun) renewStranded(ctx context.Context, owners manifests.Inventory) error {
	view, podKind := r.stage.run.client.View(), kube.Core("Pod", "", "")
	found, err := view.List(ctx, kube.Apps("StatefulSet", "", ""), func(set metav1.Object) bool {
		return owners.Lists(set) || owners.Operates(set)
	})
	if err != nil || len(found) == 0 {
		return err
	}
	stranded, err := manifests.Find(ctx, view.Client, func(pod metav1.Object) bool {
		return slices.ContainsFunc(found, func(set metav1.Object) bool {
			return wait.Stranded(set.(*appsv1.StatefulSet), pod.(*corev1.Pod))
		})
	}, podKind)
	for _, pod := range stranded {
		err = errors.Join(err, r.renewPod(ctx, pod))
	}
	return err
}
