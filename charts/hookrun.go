package charts

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"helm.sh/helm/v3/pkg/release"
	helmtime "helm.sh/helm/v3/pkg/time"
	batchv1 "k8s.io/api/batch/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"

	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/wait"
)

// runAnnotation says which revision made a hook's object, so that a resumed revision keeps what it already has.
const runAnnotation = "stackctl.io/hook-run"

// HookRunner runs hooks.
type HookRunner struct {
	Writer manifests.Writer
	// Run identifies the revision and the event.
	Run string
	// SideBySide starts all Jobs at once, after the other hooks. Otherwise hooks run one at a time, as in Helm.
	SideBySide bool
}

// Start creates the hooks that need not wait for another, and returns the function that sees all of them through.
func (r HookRunner) Start(ctx context.Context, hooks []Hook) (finish func(context.Context, manifests.Writer) error, err error) {
	batches := slices.Collect(slices.Chunk(hooks, 1))
	if r.SideBySide {
		isJob := func(hook Hook) bool { return hook.Ref().Is("Job") }
		jobs := slices.DeleteFunc(slices.Clone(hooks), func(hook Hook) bool { return !isJob(hook) })
		batches = [][]Hook{slices.DeleteFunc(slices.Clone(hooks), isJob), jobs}
	}
	var running []wait.Gate
	launch := func(ctx context.Context, writer manifests.Writer) (err error) {
		for running = nil; len(batches) > 0 && len(running) == 0 && err == nil; batches = batches[1:] {
			running, err = r.launch(ctx, writer, batches[0])
		}
		return err
	}
	if err := launch(ctx, r.Writer); err != nil {
		return nil, err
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
		return errors.Join(err, r.cleanUp(ctx, hooks, err == nil))
	}, nil
}

// launch removes all of a batch's old objects, then creates the new ones: a new Job must not take an old one for its dependency.
func (r HookRunner) launch(ctx context.Context, writer manifests.Writer, batch []Hook) (gates []wait.Gate, err error) {
	var old manifests.Inventory
	var fresh []Hook
	var mu sync.Mutex
	started := func(hook Hook, object metav1.Object) {
		mu.Lock()
		defer mu.Unlock()
		hook.record.LastRun = release.HookExecution{StartedAt: helmtime.Now(), Phase: release.HookPhaseRunning}
		applied := wait.Applied{Ref: hook.Ref(), UID: object.GetUID(), Fresh: true}
		switch applied.Name = object.GetName(); {
		case applied.Is("Job"):
			gates = append(gates, wait.Derive(applied, nil)...)
		case applied.Is("Pod"):
			gates = append(gates, wait.Succeeded(applied))
		}
	}
	for _, hook := range batch {
		live, err := writer.Cluster.View().Object(ctx, hook.Ref())
		job, isJob := live.(*batchv1.Job)
		switch {
		case err != nil:
			return nil, err
		case live == nil:
			fresh = append(fresh, hook)
		case live.GetDeletionTimestamp() == nil && (hook.holdsData() || r.made(live) && (!isJob || wait.JobStatus(job).State != wait.Failed)):
			started(hook, live)
		default:
			old = append(old, manifests.Entry{Applied: wait.Applied{Ref: hook.Ref(), UID: live.GetUID()}})
			fresh = append(fresh, hook)
		}
	}
	if err := writer.Replace(ctx, old); err != nil {
		return nil, err
	}
	err = manifests.Each(ctx, fresh, func(ctx context.Context, hook Hook) error {
		created, err := r.create(ctx, hook)
		if err != nil {
			return fmt.Errorf("hook %s: %w", hook.Ref(), err)
		}
		writer.Wrote(manifests.Create, hook.Ref())
		started(hook, created)
		return nil
	})
	return gates, err
}

func (r HookRunner) made(live metav1.Object) bool {
	return live.GetAnnotations()[runAnnotation] == r.Run
}

func (r HookRunner) create(ctx context.Context, hook Hook) (metav1.Object, error) {
	manifests.SetMetadata(hook.Object, "annotations", runAnnotation, r.Run)
	if hook.Object.GetName() == "" {
		// Were the server to choose the name, a repeated request would run the hook twice.
		hook.Object = hook.Object.DeepCopy()
		hook.Object.SetName(fmt.Sprintf("%.58s%s", hook.Object.GetGenerateName(), rand.String(5)))
	}
	body, err := hook.Object.MarshalJSON()
	if err != nil {
		return nil, err
	}
	write := kube.Write{Ref: hook.Ref(), Body: body}
	created, err := r.Writer.Cluster.Send(ctx, write)
	if !apierrors.IsAlreadyExists(err) {
		return created, err
	}
	// Either an attempt's reply was lost, or the watch had not shown the old object yet.
	live, err := r.Writer.Cluster.Get(ctx, hook.Ref())
	if err != nil || r.made(live) || hook.holdsData() {
		return live, err
	}
	if err := r.Writer.Cluster.Delete(ctx, hook.Ref(), live.GetUID()); err != nil {
		return nil, err
	}
	return r.Writer.Cluster.Send(ctx, write)
}

// cleanUp follows the hooks' delete policies, and notes their outcome for helm status.
func (r HookRunner) cleanUp(ctx context.Context, hooks []Hook, succeeded bool) error {
	return manifests.Each(ctx, hooks, func(ctx context.Context, hook Hook) error {
		run := &hook.record.LastRun
		if run.Phase != release.HookPhaseRunning {
			return nil
		}
		policy := release.HookSucceeded
		if run.CompletedAt, run.Phase = helmtime.Now(), release.HookPhaseSucceeded; !succeeded {
			run.Phase = release.HookPhaseUnknown
			job, _ := r.Writer.Cluster.View().Object(ctx, hook.Ref())
			if job, isJob := job.(*batchv1.Job); !isJob || wait.JobStatus(job).State != wait.Failed {
				return nil
			}
			run.Phase, policy = release.HookPhaseFailed, release.HookFailed
		}
		if !hook.deletedOn(policy) || hook.Object.GetName() == "" {
			return nil
		}
		return r.Writer.Cluster.Delete(ctx, hook.Ref(), "")
	})
}
