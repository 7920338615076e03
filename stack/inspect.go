package stack

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/stackctl/stackctl/charts"
	"github.com/stackctl/stackctl/internal/state"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/wait"
)

// Plan reports what up would change in the named stages, and then the stages that the config does not have.
func (s *Session) Plan(ctx context.Context, names []string) ([]Report, error) {
	return s.inspect(ctx, names, false)
}

// Status is Plan with each stage's health. It does not compare a stage that is not installed.
func (s *Session) Status(ctx context.Context, names []string) ([]Report, error) {
	return s.inspect(ctx, names, true)
}

// inspection is a run that edits only its own copy of the records.
type inspection struct {
	*Session
	survey  *survey
	formers map[string]state.Stage
}

func (s *Session) inspect(ctx context.Context, names []string, withHealth bool) ([]Report, error) {
	if err := cmp.Or(s.checkSecrets(), s.checkReleases(ctx, names)); err != nil {
		return nil, err
	}
	copied := *s
	copied.records = s.records.Copy()
	compared := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return withHealth && !s.records.Get(name).Phase.Present()
	})
	reports := make([]Report, len(names))
	var checking, comparing errgroup.Group
	for i, name := range names {
		reports[i].Stage = name
		checking.Go(func() error { s.noteHealth(ctx, &reports[i], withHealth); return nil })
	}
	v := copied.surveyFor(ctx, compared, Up)
	look := inspection{Session: &copied, survey: v, formers: v.findRenames(ctx, compared, Up)}
	changes, failures := make([][]Change, len(names)), make([]error, len(names))
	comparing.SetLimit(4 * cmp.Or(s.options.Parallel, DefaultParallel))
	for i, name := range names {
		if slices.Contains(compared, name) {
			comparing.Go(func() error {
				changes[i], failures[i] = look.changesOf(ctx, s.stages[name])
				return context.Cause(ctx)
			})
		}
	}
	err := cmp.Or(comparing.Wait(), checking.Wait())
	for i, report := range reports {
		report.Changes = changes[i]
		if failures[i] != nil {
			report.Error = cmp.Or(report.Error, failures[i].Error())
		}
		reports[i] = s.masked(report)
	}
	return append(reports, copied.Orphans()...), err
}

func (s *Session) noteHealth(ctx context.Context, report *Report, withHealth bool) {
	name, present := report.Stage, s.records.Get(report.Stage).Phase.Present()
	if withHealth && !present {
		report.Health = NotInstalled
		return
	}
	var err error
	if report.Version, err = s.versionOf(ctx, s.stages[name]); err == nil && withHealth {
		report.Reason, err = s.unready(ctx, name)
	}
	switch {
	case err != nil:
		report.Error = err.Error()
	case withHealth && report.Reason == "":
		report.Health = Healthy
	case withHealth:
		report.Health = Unhealthy
	}
}

// versionOf is that of the step that is named after the stage, or else of the first that has one.
func (s *Session) versionOf(ctx context.Context, stage spec.Stage) (shown string, err error) {
	for _, step := range stage.Steps {
		version, err := s.installedVersion(ctx, stage.Name, step)
		if err != nil {
			return "", err
		}
		if version != "" && (shown == "" || step.Name == stage.Name) {
			shown = version
		}
	}
	return shown, nil
}

func (i inspection) changesOf(ctx context.Context, stage spec.Stage) (changes []Change, err error) {
	if err := i.checkChoices(stage.Name); err != nil {
		return nil, err
	}
	if _, err := i.survey.review(ctx, stage.Name); err != nil {
		return nil, err
	}
	if former, renamed := i.formers[stage.Name]; renamed {
		changes = append(changes, Change{Verb: "rename", Subject: "stage " + former.Name})
	}
	phase := i.records.Get(stage.Name).Phase
	i.records.Edit(stage.Name, func(record *state.Stage) { dropUndeclared(stage, record) })
	for _, step := range stage.Steps {
		found, err := i.changesOfStep(ctx, stage, step)
		if err != nil {
			return changes, err
		}
		changes = append(changes, found...)
	}
	dropped := i.records.Get(stage.Name).Dropped.Without(i.survey.byStage[stage.Name])
	sorted, err := i.survey.foresee(ctx, stage.Name, dropped)
	for _, entry := range sorted.Doomed {
		changes = append(changes, Change{Verb: string(manifests.Delete), Subject: entry.String()})
	}
	if len(changes) == 0 && phase.Present() && phase != state.Ready {
		changes = append(changes, Change{Verb: "run", Subject: "its gates", Note: "the last run did not finish"})
	}
	return changes, err
}

func (i inspection) changesOfStep(
	ctx context.Context, stage spec.Stage, declared spec.Step,
) (changes []Change, err error) {
	if !declared.Applies() {
		planned, err := i.planAction(ctx, stage.Name, declared, silent, false)
		return planned.changes(), err
	}
	step := i.survey.steps[stage.Name][declared.Name]
	if step == nil {
		step, err = i.build(ctx, stage, declared, Up)
	}
	var planned plan
	if err == nil {
		planned, err = step.plan(ctx, i.survey)
	}
	if awaited := step.outputs.awaited; len(awaited) > 0 {
		changes = append(changes, Change{Verb: "build", Subject: step.Name, Note: "known after " + listOf(awaited)})
		if err != nil {
			// With words in place of the outputs, the step may not even render.
			return changes, nil
		}
	}
	if err != nil {
		return nil, err
	}
	if objects, compared := planned.(*objectPlan); compared {
		i.records.Edit(stage.Name, objects.intend)
	}
	return append(changes, planned.changes()...), nil
}

// unready says why a stage is not ready, or returns "".
func (s *Session) unready(ctx context.Context, name string) (string, error) {
	record := s.records.Get(name)
	if !record.Phase.Present() {
		return "it is not installed", nil
	}
	unfinished, err := s.missingKey(ctx, name)
	if err != nil {
		return "", err
	}
	var gates []wait.Gate
	for _, step := range s.stages[name].Steps {
		recorded := record.Step(step.Name)
		gates = append(gates, gatesOf(step, recorded.Inventory)...)
		if recorded.Release != "" {
			history, err := charts.HistoryOf(ctx, s.client, recorded.Namespace, recorded.Release)
			if err != nil {
				return "", err
			}
			if latest := history.Latest(); !latest.Deployed() {
				status := cmp.Or(latest.Status.String(), "missing")
				unfinished = cmp.Or(unfinished, fmt.Sprintf("release %s is %s", recorded.Release, status))
			}
		}
		hasDigest := step.Applies() || step.Action != nil && step.Action.Pending == nil
		if record.Phase != state.Ready && hasDigest && recorded.Digest == "" {
			unfinished = cmp.Or(unfinished, "the last run did not finish "+step.Name)
		}
	}
	reason, err := wait.Check(ctx, s.client, gates)
	if reason != "" && unfinished != "" {
		return unfinished + "; " + reason, err
	}
	return cmp.Or(reason, unfinished), err
}
