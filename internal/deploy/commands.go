package deploy

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/go-multierror"

	"github.com/stackctl/stackctl/stages"
)

// Up converges the named stages, which run in the cluster and include what they depend on.
func (e *Engine) Up(ctx context.Context, names []string) error {
	for _, orphan := range e.Orphans() {
		e.notice(orphan.Stage, orphan.Reason)
	}
	return e.converge(ctx, names, mode{})
}

// Upgrade converges only the named stages, and names the dependants that now differ from the config.
func (e *Engine) Upgrade(ctx context.Context, names []string) error {
	if err := e.only(ctx, names, mode{rerun: true}); err != nil {
		return err
	}
	for _, stage := range e.graph.Stages() {
		reached := e.graph.Reach(stages.Stage.Edges, stage.Name)
		depends := slices.ContainsFunc(names, func(name string) bool { return reached[name] })
		if depends && !slices.Contains(names, stage.Name) && e.records.get(stage.Name).present() && e.inputsChanged(ctx, stage.Name) {
			e.notice(stage.Name, "its inputs have changed: run stackctl upgrade "+stage.Name)
		}
	}
	return nil
}

// Reinstall recreates the named stages' workloads, and keeps their data.
func (e *Engine) Reinstall(ctx context.Context, names []string) error {
	return e.only(ctx, names, mode{rerun: true, renew: true})
}

// Rollback returns the named stages to what they were before their last change.
func (e *Engine) Rollback(ctx context.Context, names []string) error {
	if err := e.converge(ctx, names, mode{back: true}); err != nil {
		return err
	}
	for _, name := range names {
		if e.inputsChanged(ctx, name) {
			e.notice(name, "the config still asks for what was rolled back: change it, or the next up applies that again")
		}
	}
	return nil
}

// only converges the named stages after checking, without changing them, the stages that they depend on.
func (e *Engine) only(ctx context.Context, names []string, how mode) error {
	var checking multierror.Group
	seen := setOf(names)
	for _, name := range names {
		stage := e.graph.Stage(name)
		for _, other := range stage.Edges() {
			if seen[other] || e.stages[other].OnNodes {
				continue
			}
			seen[other] = true
			// In a mutual group the other may be unready precisely because this stage is.
			mutual := e.graph.Reach(stages.Stage.Edges, other)[name]
			checking.Go(func() error {
				reason, err := e.unready(ctx, other)
				if err != nil || reason == "" || mutual && e.records.get(other).present() {
					return err
				}
				return fmt.Errorf("%s depends on %s, which is not ready: %s", name, other, reason)
			})
		}
	}
	if err := checking.Wait().ErrorOrNil(); err != nil {
		return err
	}
	return e.converge(ctx, names, how)
}

// inputsChanged reports whether a stage would now be built from something else than last time.
func (e *Engine) inputsChanged(ctx context.Context, name string) bool {
	stage, record := e.stages[name], e.records.get(name)
	for _, step := range stage.Steps {
		if step.Applies() {
			d, err := e.desireOf(ctx, stage, step, false)
			if err == nil && d.digest == "" {
				err = e.render(ctx, d)
			}
			if err != nil || d.digest != record.step(step.Name).Digest {
				return true
			}
		} else if step.Action != nil && step.Action.Inputs != nil {
			if work, _, _ := e.due(ctx, name, step, e.Env()); len(work) > 0 {
				return true
			}
		}
	}
	return false
}

func listOf(names []string) string { return strings.Join(names, ", ") }
