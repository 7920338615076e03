package deploy

import (
	"context"
	"fmt"
	"slices"

	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/stages"
)

// InspectNodes reports what the stages that run on nodes would change. It needs no cluster.
func (e *Engine) InspectNodes(ctx context.Context, names []string) (reports []Report, err error) {
	for _, name := range names {
		report := Report{Stage: name, Health: Healthy, Changes: []Change{}}
		for _, step := range e.stages[name].Steps {
			env, _ := e.env(name, func(what stages.EventType, message string) {
				if what == stages.Notice {
					e.notice(name, message)
				}
			})
			work, _, err := e.due(ctx, name, step, env)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			for _, one := range work {
				report.Changes = append(report.Changes, Change{Verb: "run", Subject: e.Redactor.Redact(one)})
				report.Health, report.Reason = Unhealthy, "up would "+report.Changes[0].Subject
			}
		}
		reports = append(reports, report)
	}
	return reports, nil
}

// UpNodes runs the stages that run on nodes.
func (e *Engine) UpNodes(ctx context.Context, names []string) error {
	return stages.Run(ctx, e.graph.Only(setOf(names)), e.runOptions(), func(ctx context.Context, task *stages.Task) error {
		env, _ := e.env(task.Name, task.Report)
		for _, step := range e.stages[task.Name].Steps {
			work, _, err := e.due(ctx, task.Name, step, env)
			if err == nil && len(work) > 0 {
				err = runOnNodes(ctx, task, step, step.Action.Run, env)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// ResetNodes undoes them.
func (e *Engine) ResetNodes(ctx context.Context, names []string) error {
	return stages.Run(ctx, e.graph.Only(setOf(names)).Reversed(), e.runOptions(), func(ctx context.Context, task *stages.Task) error {
		env, _ := e.env(task.Name, task.Report)
		for _, step := range slices.Backward(e.stages[task.Name].Steps) {
			if step.Action.Undo != nil {
				if err := runOnNodes(ctx, task, step, step.Action.Undo, env); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func runOnNodes(ctx context.Context, task *stages.Task, step spec.Step, run spec.Func, env *spec.Env) error {
	if step.Lock != "" {
		unlock, err := task.Lock(ctx, step.Lock)
		if err != nil {
			return err
		}
		defer unlock()
	}
	task.Report(stages.Applying, step.Name)
	if err := run(ctx, env); err != nil {
		return fmt.Errorf("%s: %w", step.Name, err)
	}
	return nil
}
