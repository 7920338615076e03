package deploy

import (
	"context"
	"fmt"
	"sync"

	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stack/spec"
)

// due describes what an action would do now: nothing if it need not run. digest is that of its inputs.
func (e *Engine) due(ctx context.Context, stage string, step spec.Step, env *spec.Env) (work []string, digest string, err error) {
	switch action := step.Action; {
	case action == nil:
		return nil, "", nil
	case action.Pending != nil:
		work, err = action.Pending(ctx, env)
		return work, "", err
	case action.Inputs != nil:
		digest, err = manifests.Digest(action.Inputs(env))
	default:
		digest = "done"
	}
	if digest != e.records.get(stage).step(step.Name).Digest {
		work = []string{step.Action.Summary}
	}
	return work, digest, err
}

func (s *stepRun) act(ctx context.Context, checked map[string]*difference) error {
	if s.step.Action == nil || s.back {
		return nil
	}
	env, _ := s.env(s.stage.Name, s.task.Report)
	work, digest, err := s.due(ctx, s.stage.Name, s.step, env)
	if err != nil || len(work) == 0 && (!s.rerun || digest == "") {
		return err
	}
	clear(checked)
	if err := s.open(ctx, func(*stageRecord, *stepRecord) {}); err != nil {
		return err
	}
	if err := s.step.Action.Run(ctx, env); err != nil {
		return fmt.Errorf("%s: %w", s.step.Action.Summary, err)
	}
	if err := s.secrets.Save(ctx); err != nil {
		return err
	}
	return s.updateStep(ctx, false, func(_ *stageRecord, step *stepRecord) { step.Digest = digest })
}

// prefetch starts the downloads of the actions that will run.
func (r *stageRun) prefetch(ctx context.Context, running *sync.WaitGroup) {
	for _, step := range r.stage.Steps {
		if step.Action == nil || step.Action.Prefetch == nil || r.back {
			continue
		}
		env, _ := r.env(r.stage.Name, silent)
		if work, _, _ := r.due(ctx, r.stage.Name, step, env); len(work) > 0 {
			// Run meets the same error, and reports it.
			running.Go(func() { _ = step.Action.Prefetch(ctx, env) })
		}
	}
}
