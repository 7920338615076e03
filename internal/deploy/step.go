package deploy

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/stackctl/stackctl/charts"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/stages"
	"github.com/stackctl/stackctl/wait"
)

// stepRun is one step being converged.
type stepRun struct {
	*stageRun
	step   spec.Step
	unlock func()
	// failRelease is set while a release's revision is pending.
	failRelease func(ctx context.Context, reason string) error
}

// awaiter blocks until gates have passed.
type awaiter = func(context.Context, []wait.Gate) error

func (r *stageRun) await(ctx context.Context, gates []wait.Gate) error {
	return r.awaitFor(r.task, !r.records.get(r.stage.Name).Ready)(ctx, gates)
}

// awaitFor reports a task's waits as events. Weaker evidence is worth a notice only when the stage has changed.
func (e *Engine) awaitFor(task *stages.Task, noteWeaker bool) awaiter {
	observer := wait.Observer{Waiting: func(message string) { task.Report(stages.Waiting, message) }}
	if noteWeaker {
		observer.Weaker = func(message string) { task.Report(stages.Notice, message) }
	}
	return func(ctx context.Context, gates []wait.Gate) error {
		if len(gates) == 0 {
			return nil
		}
		return wait.Until(ctx, e.client, gates, observer)
	}
}

func (e *Engine) writer(task *stages.Task, await awaiter) manifests.Writer {
	return manifests.Writer{Cluster: e.client, Await: await, Wrote: func(verb manifests.Verb, ref kube.Ref) {
		task.Report(stages.Changed, string(verb)+" "+ref.String())
	}}
}

// start does the step's own work. finish then waits for its hooks and gates.
func (s *stepRun) start(ctx context.Context, checked map[string]*difference) (finish func(context.Context) error, err error) {
	if !s.step.Applies() {
		if err := s.act(ctx, checked); err != nil {
			return nil, err
		}
		return func(ctx context.Context) error { return s.await(ctx, gatesOf(s.step, nil)) }, nil
	}
	diff := checked[s.step.Name]
	delete(checked, s.step.Name)
	if diff == nil {
		if diff, err = s.differ(ctx); err != nil {
			return nil, err
		}
	}
	delete(s.desires, s.step.Name)
	if diff.writes() {
		// What was compared ahead may no longer hold.
		clear(checked)
		return s.apply(ctx, diff)
	}
	return func(ctx context.Context) error { return s.conclude(ctx, diff) }, nil
}

func (s *stepRun) differ(ctx context.Context) (diff *difference, err error) {
	d := s.desires[s.step.Name]
	if d == nil && s.back {
		return &difference{desire: &desire{stage: s.stage, step: s.step, decision: charts.Decision{Action: charts.Keep}}, before: s.records.get(s.stage.Name).step(s.step.Name)}, nil
	}
	if err := s.awaitNamespace(ctx, s.step.Namespace(), s.await); err != nil {
		return nil, err
	}
	err = s.task.InSlot(ctx, func(*stages.Slot) (err error) {
		if d == nil || d.use.read {
			if d, err = s.desireOf(ctx, s.stage, s.step, s.renew); err != nil {
				return err
			}
		}
		diff, err = s.compare(ctx, d, s.renew)
		return err
	})
	switch {
	case err != nil:
		return nil, err
	case len(d.use.unknown) > 0:
		return nil, fmt.Errorf("%s reads an output of %s that has not been published", s.step.Name, strings.Join(d.use.unknown, ", "))
	case len(diff.unserved) > 0:
		missing := diff.unserved[0]
		return nil, fmt.Errorf("%s: the cluster does not serve %s in %s: add the stage that installs its CRD to this stage's needs", missing, missing.Kind, missing.APIVersion)
	}
	return diff, nil
}

// open readies the step for its first write: the lock, the secrets, the record of intent, and Before.
func (s *stepRun) open(ctx context.Context, intend func(*stageRecord, *stepRecord)) error {
	if s.step.Lock != "" {
		unlock, err := s.task.Lock(ctx, s.step.Lock)
		if err != nil {
			return err
		}
		s.unlock = unlock
	}
	s.task.Report(stages.Applying, s.step.Name)
	if err := s.secrets.Save(ctx); err != nil {
		return err
	}
	err := s.updateStep(ctx, true, func(record *stageRecord, step *stepRecord) {
		record.Ready, step.Digest, step.Open = false, "", s.step.After != nil
		intend(record, step)
	})
	if err != nil || s.step.Before == nil {
		return err
	}
	env, _ := s.env(s.stage.Name, s.task.Report)
	return s.step.Before(ctx, env)
}

func (s *stepRun) updateStep(ctx context.Context, store bool, change func(*stageRecord, *stepRecord)) error {
	return s.update(ctx, store, func(record *stageRecord) {
		step := record.step(s.step.Name)
		change(record, &step)
		record.setStep(step)
	})
}

// end undoes what open did, whether the step succeeded or not.
func (s *stepRun) end(ctx context.Context, failure error) error {
	defer s.unlock()
	if failure != nil {
		var cancel context.CancelFunc
		ctx, cancel = s.tidyUp(ctx)
		defer cancel()
		if s.failRelease != nil {
			// If this is lost too, the revision stays pending, which the next run resumes just the same.
			reason, _, _ := strings.Cut(s.Redactor.Redact(failure.Error()), "\n")
			_ = s.failRelease(ctx, reason[:min(len(reason), 200)])
		}
	}
	s.mu.Lock()
	open := s.record.step(s.step.Name).Open
	s.mu.Unlock()
	if !open || s.step.After == nil {
		return failure
	}
	env, _ := s.env(s.stage.Name, s.task.Report)
	if err := s.step.After(ctx, env); err != nil {
		return errors.Join(failure, fmt.Errorf("%w (the next run tries again)", err))
	}
	return errors.Join(failure, s.updateStep(ctx, false, func(_ *stageRecord, step *stepRecord) { step.Open = false }))
}
