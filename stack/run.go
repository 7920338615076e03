package stack

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/go-multierror"

	"github.com/stackctl/stackctl/internal/state"
	"github.com/stackctl/stackctl/stages"
)

// Goal is what a run makes of its stages.
type Goal int

// The goals.
const (
	// Up converges the stages, which include what they depend on.
	Up Goal = iota
	// Upgrade converges only them, and runs their actions even where the inputs are unchanged.
	Upgrade
	// Reinstall also recreates their workloads, and keeps their data.
	Reinstall
	// Rollback returns them to the last other state in which they were ready.
	Rollback
)

// Run is a change of some stages that has passed every check that can be made before its first write.
type Run struct {
	Writer
	names  []string
	goal   Goal
	survey *survey
	// formers are the records that renamed stages had.
	formers map[string]state.Stage
	// moved says that the cluster may no longer be as the survey saw it.
	moved atomic.Bool
}

// Prepare checks a change of the named stages, which run in the cluster. It writes nothing. A change that would
// empty a stage, or part it from a claim, is put to consent, whose error ends it. With no consent it is refused.
func (w Writer) Prepare(
	ctx context.Context, goal Goal, names []string, consent func(question string) error,
) (*Run, error) {
	if err := w.checkSecrets(); err != nil {
		return nil, err
	}
	if goal == Upgrade || goal == Reinstall {
		if err := w.checkDependencies(ctx, names); err != nil {
			return nil, err
		}
	}
	if err := w.checkReleases(ctx, names); err != nil {
		return nil, err
	}
	if err := w.checkStages(ctx, names, goal); err != nil {
		return nil, err
	}
	run := &Run{Writer: w, names: names, goal: goal, survey: w.surveyFor(ctx, names, goal)}
	if goal == Rollback || ctx.Err() != nil {
		return run, context.Cause(ctx)
	}
	run.formers = run.survey.findRenames(ctx, names, goal)
	return run, run.review(ctx, consent)
}

// checkStages refuses a whole run for what is known of its stages without rendering them.
func (s *Session) checkStages(ctx context.Context, names []string, goal Goal) error {
	var checking multierror.Group
	if goal != Rollback {
		checking.Go(func() error { return s.checkChoices(names...) })
	}
	for _, name := range names {
		checking.Go(func() error {
			missing, err := s.missingKey(ctx, name)
			if missing != "" && !s.options.Reconfigure {
				err = fmt.Errorf("%s, or pass --reconfigure to go on with a new one", missing)
			}
			if err == nil && goal != Rollback {
				err = s.checkDeclaredVersions(ctx, s.stages[name])
			}
			if err == nil {
				err = s.inferMarks(ctx, name)
			}
			return stageError(name, err)
		})
	}
	return checking.Wait().ErrorOrNil()
}

func stageError(stage string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", stage, err)
}

func (r *Run) review(ctx context.Context, consent func(string) error) error {
	var problems *multierror.Error
	var questions []string
	for _, name := range r.names {
		question, err := r.survey.review(ctx, name)
		problems = multierror.Append(problems, stageError(name, err))
		if question != "" {
			questions = append(questions, question)
		}
	}
	if problems.Len() > 0 {
		return problems
	}
	for _, question := range questions {
		if consent == nil {
			return errors.New(question + " Nobody could be asked")
		}
		if err := consent(question); err != nil {
			return err
		}
	}
	return nil
}

// checkDependencies checks, without changing them, the stages that the named ones depend on.
func (s *Session) checkDependencies(ctx context.Context, names []string) error {
	var checking multierror.Group
	seen := setOf(names)
	for _, name := range names {
		for _, other := range s.graph.Stage(name).Edges() {
			if seen[other] || s.stages[other].OnNodes {
				continue
			}
			seen[other] = true
			// In a mutual group the other may be unready precisely because this stage is.
			mutual := s.graph.Reach(stages.Stage.Edges, other)[name]
			checking.Go(func() error {
				reason, err := s.unready(ctx, other)
				if err != nil || reason == "" || mutual && s.records.Get(other).Phase.Present() {
					return err
				}
				return fmt.Errorf("%s depends on %s, which is not ready: %s", name, other, reason)
			})
		}
	}
	return checking.Wait().ErrorOrNil()
}

// Apply runs the stages over the graph.
func (r *Run) Apply(ctx context.Context) error {
	if err := r.saveCloud(ctx, false); err != nil {
		return err
	}
	for name, former := range r.formers {
		if err := r.saveRename(ctx, former, name); err != nil {
			return err
		}
	}
	if r.goal == Up {
		for _, orphan := range r.Orphans() {
			r.notice(orphan.Stage, orphan.Reason)
		}
	}
	if err := r.schedule(ctx); err != nil {
		return err
	}
	r.noteOutdated(ctx)
	return nil
}

func (r *Run) schedule(ctx context.Context) error {
	background, stop := context.WithCancel(ctx)
	var prefetching sync.WaitGroup
	defer prefetching.Wait()
	defer stop()
	isReady := func(name string) bool { return r.records.Get(name).Phase == state.Ready }
	r.moved.Store(slices.ContainsFunc(r.names, func(name string) bool { return !isReady(name) }))
	runs := map[string]*stageRun{}
	for _, name := range r.names {
		runs[name] = &stageRun{Stage: r.stages[name], run: r, stopped: ctx.Done()}
	}
	options := r.schedulerOptions()
	options.Prepare = func(ctx context.Context, task *stages.Task) {
		runs[task.Name].task = task
		runs[task.Name].prefetch(background, &prefetching)
		runs[task.Name].buildAhead(ctx)
	}
	graph := r.graph.Only(setOf(r.names)).Ordered(isReady)
	return stages.Run(ctx, graph, options, func(ctx context.Context, task *stages.Task) error {
		return runs[task.Name].converge(ctx)
	})
}

// noteOutdated names the stages that now differ from the config because of this run.
func (r *Run) noteOutdated(ctx context.Context) {
	if r.goal != Upgrade && r.goal != Rollback {
		return
	}
	for _, name := range r.Names() {
		chosen, reached := slices.Contains(r.names, name), r.graph.Reach(stages.Stage.Edges, name)
		depends := !chosen && slices.ContainsFunc(r.names, func(changed string) bool { return reached[changed] })
		switch {
		case r.goal == Rollback && chosen && r.outdated(ctx, name):
			r.notice(name, "the config still asks for what was rolled back: change it, or the next up applies that again")
		case r.goal == Upgrade && depends && r.records.Get(name).Phase.Present() && r.outdated(ctx, name):
			r.notice(name, "its inputs have changed: run stackctl upgrade "+name)
		}
	}
}

// outdated reports whether a stage would now be built from something else than last time.
func (s *Session) outdated(ctx context.Context, name string) bool {
	for _, declared := range s.stages[name].Steps {
		if declared.Applies() {
			step, err := s.build(ctx, s.stages[name], declared, Up)
			if err == nil && step.wanted.Digest() == "" {
				_, err = step.render(ctx)
			}
			if err != nil || step.wanted.Digest() != step.recorded().Digest {
				return true
			}
		} else if declared.Action != nil && declared.Action.Inputs != nil {
			if planned, _ := s.planAction(ctx, name, declared, silent, false); len(planned.work) > 0 {
				return true
			}
		}
	}
	return false
}
