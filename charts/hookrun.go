package charts

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"helm.sh/helm/v3/pkg/release"
	helmtime "helm.sh/helm/v3/pkg/time"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/wait"
)

// hookRun runs the hooks of one event.
type hookRun struct {
	// name identifies the revision and the event.
	name  string
	hooks []hook
	// sideBySide starts all Jobs at once, after the other hooks. Otherwise hooks run one at a time, as in Helm.
	sideBySide bool

	mu      sync.Mutex
	started []startedHook
}

type startedHook struct {
	hook
	live metav1.Object
}

// start creates the hooks that need not wait for another, and returns what sees all of them through.
func (r *hookRun) start(ctx context.Context, writer manifests.Writer) (manifests.Finish, error) {
	batches := slices.Collect(slices.Chunk(r.hooks, 1))
	if r.sideBySide {
		isJob := func(h hook) bool { return h.ref().Is("Job") }
		jobs := slices.DeleteFunc(slices.Clone(r.hooks), func(h hook) bool { return !isJob(h) })
		batches = [][]hook{slices.DeleteFunc(slices.Clone(r.hooks), isJob), jobs}
	}
	var running []wait.Gate
	launch := func(ctx context.Context, writer manifests.Writer) (err error) {
		for running = nil; len(batches) > 0 && len(running) == 0 && err == nil; batches = batches[1:] {
			running, err = r.launch(ctx, writer, batches[0])
		}
		return err
	}
	return func(ctx context.Context, writer manifests.Writer) (err error) {
		for len(running) > 0 && err == nil {
			if err = writer.Await(ctx, running); err == nil {
				err = launch(ctx, writer)
			}
		}
		if ctx.Err() != nil && err != nil {
			// A hook that is still running is left for the next run to wait for.
			return err
		}
		return errors.Join(err, r.cleanUp(ctx, writer.Cluster, err == nil))
	}, launch(ctx, writer)
}

func (r *hookRun) complete(ctx context.Context, writer manifests.Writer) error {
	finish, err := r.start(ctx, writer)
	if err != nil {
		return err
	}
	return finish(ctx, writer)
}

// launch removes all of a batch's old objects, then creates the new ones:
// a new Job must not take an old one for its dependency.
func (r *hookRun) launch(ctx context.Context, writer manifests.Writer, batch []hook) (gates []wait.Gate, err error) {
	var old manifests.Inventory
	var fresh []hook
	first := len(r.started)
	for _, one := range batch {
		live, err := writer.Cluster.View().Object(ctx, one.ref())
		switch {
		case err != nil:
			return nil, err
		case live == nil:
			fresh = append(fresh, one)
		case one.servesAsItIs(live, r.name):
			r.note(one, live)
		default:
			old, fresh = append(old, manifests.EntryOf(one.ref(), live)), append(fresh, one)
		}
	}
	if err := writer.Replace(ctx, old); err != nil {
		return nil, err
	}
	err = manifests.Each(ctx, fresh, func(ctx context.Context, one hook) error {
		created, err := r.create(ctx, writer.Cluster, one)
		if err != nil {
			return fmt.Errorf("hook %s: %w", one.ref(), err)
		}
		writer.Wrote(manifests.Create, one.ref())
		r.note(one, created)
		return nil
	})
	for _, one := range r.started[first:] {
		applied := wait.Applied{Ref: one.ref(), UID: one.live.GetUID(), Fresh: true}
		if applied.Is("Job") {
			gates = append(gates, wait.Derive(applied, nil)...)
		} else if applied.Is("Pod") {
			gates = append(gates, wait.Succeeded(applied))
		}
	}
	return gates, err
}

func (r *hookRun) note(one hook, live metav1.Object) {
	r.mu.Lock()
	defer r.mu.Unlock()
	one.record.LastRun = release.HookExecution{StartedAt: helmtime.Now(), Phase: release.HookPhaseUnknown}
	r.started = append(r.started, startedHook{one, live})
}

func (r *hookRun) create(ctx context.Context, client *kube.Client, one hook) (metav1.Object, error) {
	manifests.SetMetadata(one.object, "annotations", runAnnotation, r.name)
	body, err := one.object.MarshalJSON()
	if err != nil {
		return nil, err
	}
	write := kube.Write{Ref: one.ref(), Body: body}
	created, err := client.Send(ctx, write)
	if !apierrors.IsAlreadyExists(err) {
		return created, err
	}
	// Either an attempt's reply was lost, or the watch had not shown the old object yet.
	live, err := client.Get(ctx, one.ref())
	if err != nil || one.servesAsItIs(live, r.name) {
		return live, err
	}
	if err := client.Delete(ctx, one.ref(), live.GetUID()); err != nil {
		return nil, err
	}
	return client.Send(ctx, write)
}

// cleanUp follows the hooks' delete policies, and notes their outcome for helm status.
// While one may still be at work, it leaves that one and what it may need.
func (r *hookRun) cleanUp(ctx context.Context, client *kube.Client, succeeded bool) error {
	var due []startedHook
	for _, one := range r.started {
		phase := release.HookPhaseSucceeded
		if live, _ := client.View().Object(ctx, one.ref()); !succeeded && live != nil {
			phase = outcome(live)
		}
		if phase == release.HookPhaseRunning {
			return nil
		}
		one.record.LastRun.CompletedAt, one.record.LastRun.Phase = helmtime.Now(), phase
		policy := release.HookSucceeded
		if phase == release.HookPhaseFailed {
			policy = release.HookFailed
		}
		if one.deletedOn(policy) && one.entry().Owns(one.live) {
			due = append(due, one)
		}
	}
	return manifests.Each(ctx, due, func(ctx context.Context, one startedHook) error {
		return client.Delete(ctx, one.ref(), one.live.GetUID())
	})
}
