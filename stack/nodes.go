package stack

import (
	"context"
	"fmt"
	"slices"

	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/stages"
)

// PlanNodes reports what the stages that run on nodes would change. It needs no cluster.
func (s *Stack) PlanNodes(ctx context.Context, names []string) (reports []Report, err error) {
	for _, name := range names {
		report := Report{Stage: name, Health: Healthy}
		for _, step := range s.stages[name].Steps {
			planned, err := s.offline.planAction(ctx, name, step, s.noticesOf(name), false)
			if err != nil {
				return nil, stageError(name, err)
			}
			report.Changes = append(report.Changes, planned.changes()...)
		}
		if len(report.Changes) > 0 {
			report.Health, report.Reason = Unhealthy, "up would "+report.Changes[0].Subject
		}
		reports = append(reports, s.masked(report))
	}
	return reports, nil
}

// UpNodes runs the stages that run on nodes. They keep no records: each looks at the machines.
func (s *Stack) UpNodes(ctx context.Context, names []string) error {
	selected := s.graph.Only(setOf(names))
	return stages.Run(ctx, selected, s.schedulerOptions(), func(ctx context.Context, task *stages.Task) error {
		for _, step := range s.stages[task.Name].Steps {
			planned, err := s.offline.planAction(ctx, task.Name, step, task.Report, false)
			if err == nil && len(planned.work) > 0 {
				err = runOnNodes(ctx, task, step, step.Action.Run, planned.env)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// ResetNodes undoes them.
func (s *Stack) ResetNodes(ctx context.Context, names []string) error {
	graph := s.graph.Only(setOf(names)).Reversed()
	return stages.Run(ctx, graph, s.schedulerOptions(), func(ctx context.Context, task *stages.Task) error {
		env, _ := s.offline.env(task.Name, task.Report)
		for _, step := range slices.Backward(s.stages[task.Name].Steps) {
			if step.Action.Undo == nil {
				continue
			}
			if err := runOnNodes(ctx, task, step, step.Action.Undo, env); err != nil {
				return err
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
