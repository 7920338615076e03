package wait

import (
	"context"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/stackctl/stackctl/kube"
)

// JobStatus judges a Job by its conditions.
func JobStatus(job *batchv1.Job) Status {
	for _, condition := range job.Status.Conditions {
		switch {
		case condition.Status != corev1.ConditionTrue:
		case condition.Type == batchv1.JobComplete:
			return ready()
		case condition.Type == batchv1.JobFailed:
			return failed("failed: %s: %s", condition.Reason, condition.Message)
		}
	}
	if ptr.Deref(job.Spec.Suspend, false) {
		return telling("has not completed; it is suspended by spec.suspend")
	}
	if ptr.Deref(job.Spec.Parallelism, 1) == 0 {
		return telling("has not completed; it is paused by a parallelism of 0")
	}
	if job.Status.Failed > 0 {
		return telling("has not completed, and %d of its pods failed", job.Status.Failed)
	}
	return pending("has not completed")
}

// watchLag is longer than a dead connection takes to be noticed, and its watches to catch up.
const watchLag = time.Minute

func completion(written Applied) Gate {
	start := time.Now()
	return Gate{Subject: written.Ref, awaitsPods: true, check: func(ctx context.Context, view *kube.View) (Status, error) {
		live, err := view.Object(ctx, written.Ref)
		if err != nil {
			return Status{}, err
		}
		if live != nil && (written.UID == "" || live.GetUID() == written.UID) {
			return JobStatus(live.(*batchv1.Job)), nil
		}
		last, err := view.Deleted(ctx, written.Ref, written.UID)
		switch {
		case last != nil && JobStatus(last.(*batchv1.Job)).State == Pending:
			return failed("was deleted before it completed"), err
		case last != nil:
			return JobStatus(last.(*batchv1.Job)), err
		case written.Transient && !written.Fresh:
			return ready(), err
		case written.Fresh && err == nil && time.Since(start) > watchLag:
			// It may have come and gone while the watch was down.
			if _, err := view.Get(ctx, written.Ref); kube.Absent(err) {
				return failed("is gone, and how it ended was not seen"), nil
			}
		}
		return pending("does not exist"), err
	}}
}

// Idle waits until no pod of a Job is doing its work, so that replacing the Job cuts no migration short.
// One that has not started, or that crashes, is not waited for: its replacement may be the cure.
func Idle(job kube.Ref) Gate {
	return Gate{Subject: job, check: func(ctx context.Context, view *kube.View) (Status, error) {
		live, err := view.Object(ctx, job)
		if err != nil || live == nil || JobStatus(live.(*batchv1.Job)).State != Pending {
			return ready(), err
		}
		pods, _, err := podsOf(ctx, view, job)
		for _, pod := range pods {
			isRunning := func(c corev1.ContainerStatus) bool { return c.State.Running != nil }
			if slices.ContainsFunc(pod.Status.ContainerStatuses, isRunning) {
				return pending("an earlier run of it is still working"), err
			}
		}
		return ready(), err
	}}
}

// Succeeded waits for a bare pod to run to its end.
func Succeeded(written Applied) Gate {
	return Gate{Subject: written.Ref, check: func(ctx context.Context, view *kube.View) (Status, error) {
		live, err := view.Object(ctx, written.Ref)
		if err != nil || live == nil || live.GetUID() != written.UID {
			return pending("does not exist"), err
		}
		switch phase := live.(*corev1.Pod).Status.Phase; phase {
		case corev1.PodSucceeded:
			return ready(), nil
		case corev1.PodFailed:
			return failed("failed"), nil
		default:
			return pending("is %s", phase), nil
		}
	}}
}

// NeverStarted reports whether a Job exists and none of its containers has ever run,
// as when its image cannot be pulled.
func NeverStarted(ctx context.Context, view *kube.View, job kube.Ref) (bool, error) {
	live, err := view.Object(ctx, job)
	if err != nil || live == nil {
		return false, err
	}
	status := live.(*batchv1.Job).Status
	pods, _, err := podsOf(ctx, view, job)
	started := func(pod *corev1.Pod) bool { return pod.Status.Phase != corev1.PodPending }
	return status.Succeeded+status.Failed == 0 && !slices.ContainsFunc(pods, started), err
}
