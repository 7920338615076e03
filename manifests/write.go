package manifests

import (
	"context"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/wait"
)

// sideBySide bounds one step's writes in flight, so that steps share the connection fairly.
const sideBySide = 8

// Writer makes changes.
type Writer struct {
	Cluster *kube.Client
	// Await blocks until gates have passed.
	Await func(context.Context, []wait.Gate) error
	// Wrote is told of each write.
	Wrote func(Verb, kube.Ref)
	// Notice is told what the user should read.
	Notice func(message string)
	// MakeWay, if set, is called before a step's main objects are written.
	MakeWay func(context.Context, Writer) error
}

// apply makes the changes wave by wave, and returns once the CRDs among them are served.
func (w Writer) apply(ctx context.Context, changes []*Change) error {
	var byWave [waves][]*Change
	for _, change := range changes {
		if change.Verb != Keep {
			byWave[change.wave()] = append(byWave[change.wave()], change)
		}
	}
	for _, wave := range byWave {
		if err := w.clearWay(ctx, wave); err != nil {
			return err
		}
		err := Each(ctx, wave, func(ctx context.Context, change *Change) error { return change.wrap(w.send(ctx, change)) })
		if err != nil {
			return err
		}
		var served []wait.Gate
		for _, change := range wave {
			if change.Defines != nil {
				served = append(served, wait.Established(change.Applied))
			}
		}
		if err := w.Await(ctx, served); err != nil {
			return err
		}
	}
	return nil
}

// clearWay deletes what is to be recreated. A workload that a stopped run has deleted may still have pods to wait for.
func (w Writer) clearWay(ctx context.Context, changes []*Change) error {
	var replaced Inventory
	var vacated []wait.Gate
	for _, change := range changes {
		switch {
		case change.Verb == Recreate:
			replaced = append(replaced, change.Entry)
		case change.Verb == Create && Workload(change.Ref) && change.known.UID != "":
			vacated = append(vacated, wait.Vacated(change.Ref))
		}
	}
	if err := w.Replace(ctx, replaced); err != nil {
		return err
	}
	return w.Await(ctx, vacated)
}

// Each does a few pieces of work at a time, and stops at the first failure.
func Each[T any](ctx context.Context, items []T, work func(context.Context, T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(sideBySide)
	for _, item := range items {
		group.Go(func() error { return work(ctx, item) })
	}
	return group.Wait()
}

func (w Writer) send(ctx context.Context, change *Change) error {
	if len(change.staleVersions) > 0 {
		if err := migrateStorage(ctx, w.Cluster, change.Live); err != nil {
			return err
		}
	}
	if change.set.Own {
		change.write.Warn = w.Notice
	}
	written, err := w.Cluster.Send(ctx, change.write)
	// An earlier attempt's reply may have been lost, or the watch behind. A duplicate can
	// be refused for the address or the quota that the original took, before its name is looked at.
	mayExist := apierrors.IsAlreadyExists(err) || apierrors.IsInvalid(err) || apierrors.IsForbidden(err)
	if change.write.Patch == "" && mayExist {
		change.Verb, change.spent = Create, false
		if err := change.compareLive(ctx, w.Cluster); err != nil || change.Verb == Keep {
			change.Fresh = true
			return err
		}
		written, err = w.Cluster.Send(ctx, change.write)
	}
	if err != nil {
		return err
	}
	change.saw(written)
	change.Fresh = true
	w.Wrote(change.Verb, change.Ref)
	if change.Is("StatefulSet") && change.Restarts() {
		return w.unstick(ctx, change)
	}
	return nil
}

// unstick deletes the pods of a failed StatefulSet rollout: its controller would wait
// for them to turn ready before it applied the change that fixes them.
func (w Writer) unstick(ctx context.Context, change *Change) error {
	pods, err := w.Cluster.View().List(ctx, kube.Core("Pod", change.Namespace, ""), func(object metav1.Object) bool {
		pod, owner := object.(*corev1.Pod), metav1.GetControllerOf(object)
		status, _ := change.Live.Object["status"].(map[string]any)
		return owner != nil && owner.UID == change.UID && pod.Status.Phase == corev1.PodPending &&
			pod.Labels[appsv1.ControllerRevisionHashLabelKey] == status["updateRevision"]
	})
	if err != nil {
		return err
	}
	return Each(ctx, pods, func(ctx context.Context, pod metav1.Object) error {
		return w.Cluster.Delete(ctx, kube.Core("Pod", pod.GetNamespace(), pod.GetName()), pod.GetUID())
	})
}
