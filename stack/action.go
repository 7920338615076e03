package stack

import (
	"context"
	"fmt"

	"github.com/stackctl/stackctl/internal/state"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stack/spec"
)

// actionPlan is work that is no object. A step with neither objects nor an action has one with no work.
type actionPlan struct {
	step spec.Step
	env  *spec.Env
	// work describes what would be done, and digest is that of the action's inputs.
	work   []string
	digest string
}

// planAction plans to run an action whose inputs are unchanged only if again is set.
func (s *Session) planAction(
	ctx context.Context, stage string, step spec.Step, report reporter, again bool,
) (planned *actionPlan, err error) {
	env, _ := s.env(stage, report)
	planned = &actionPlan{step: step, env: env, digest: "done"}
	switch action := step.Action; {
	case action == nil:
		return planned, nil
	case action.Pending != nil:
		planned.digest = ""
		planned.work, err = action.Pending(ctx, env)
		return planned, err
	case action.Inputs != nil:
		planned.digest, err = manifests.Digest(action.Inputs(env))
	}
	if again || planned.digest != s.records.Get(stage).Step(step.Name).Digest {
		planned.work = []string{step.Action.Summary}
	}
	return planned, err
}

func (p *actionPlan) changes() (changes []Change) {
	for _, work := range p.work {
		changes = append(changes, Change{Verb: "run", Subject: work})
	}
	return changes
}

func (p *actionPlan) apply(ctx context.Context, run *stepRun) (func(context.Context) error, error) {
	finish := func(ctx context.Context) error { return run.stage.writer().Await(ctx, gatesOf(p.step, nil)) }
	if len(p.work) == 0 {
		return finish, nil
	}
	if err := run.open(ctx, true, func(*state.Stage) {}); err != nil {
		return nil, err
	}
	if err := p.step.Action.Run(ctx, p.env); err != nil {
		return nil, fmt.Errorf("%s: %w", p.step.Action.Summary, err)
	}
	if err := p.env.Secrets.Save(ctx); err != nil {
		return nil, err
	}
	run.edit(func(step *state.Step) { step.Digest = p.digest })
	return finish, nil
}
