package stack

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"slices"

	"github.com/stackctl/stackctl/charts"
	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/source"
	"github.com/stackctl/stackctl/internal/state"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stack/spec"
)

// objectStep is a chart or manifests step, built for a goal. It is rendered only if its objects are needed.
type objectStep struct {
	spec.Step
	session *Session
	stage   spec.Stage
	goal    Goal

	// wanted is nil for a step that a rollback leaves as it is.
	wanted  manifests.Step
	outputs *reading
	// inputs is the digest of what manifests are built from, if they say.
	inputs  string
	content *manifests.Content
}

// build goes as far as the step's digest. It returns the step even with an error.
func (s *Session) build(ctx context.Context, stage spec.Stage, declared spec.Step, goal Goal) (*objectStep, error) {
	env, outputs := s.env(stage.Name, s.noticesOf(stage.Name))
	step := &objectStep{Step: declared, session: s, stage: stage, goal: goal, outputs: outputs}
	build := step.buildManifests
	if declared.Chart != nil {
		build = step.buildChart
	}
	err := build(ctx, env)
	return step, cmp.Or(err, s.secrets.Err())
}

func (o *objectStep) recorded() state.Step { return o.session.records.Get(o.stage.Name).Step(o.Name) }

// provisional reports whether the work of earlier steps or stages may change what this one wants.
func (o *objectStep) provisional() bool { return o.outputs.read || o.seesCluster() }

func (o *objectStep) seesCluster() bool {
	return o.Chart != nil && o.Chart.Location != nil && o.goal != Rollback
}

func (o *objectStep) buildChart(ctx context.Context, env *spec.Env) error {
	declared, sources := o.Chart, o.session.options.Sources
	var chart charts.Chart
	var values config.Values
	var err error
	if declared.Location != nil {
		chart, err = charts.Locate(ctx, *declared.Location, o.session.options.Cache)
	} else {
		open := func() (fs.FS, error) { return sources.FS(ctx, declared.Source) }
		chart = charts.Pinned(open, declared.Dir, sources.Digest(declared.Source))
	}
	if err == nil && declared.Values != nil {
		values, err = declared.Values(ctx, env)
	}
	if err != nil {
		return err
	}
	store, err := charts.Open(ctx, o.session.client, declared.Namespace, declared.Release)
	if err != nil {
		return err
	}
	o.wanted, err = charts.Want(store, chart, charts.Request{
		Name: declared.Release, Namespace: declared.Namespace, Values: config.Merge(values, declared.Overrides),
		Patches: o.Patches, KubeVersion: env.Facts.KubernetesVersion, APIVersions: declared.APIVersions,
	}, o.chartOptions())
	return err
}

func (o *objectStep) chartOptions() charts.Options {
	record := o.session.records.Get(o.stage.Name)
	step := record.Step(o.Name)
	earlier := append(slices.Clip(record.Retired), state.Release{Namespace: step.Namespace, Name: step.Release})
	renamed := slices.ContainsFunc(earlier, func(release state.Release) bool {
		return release.Name != "" && release.Name != o.Chart.Release && release.Namespace == o.Chart.Namespace
	})
	return charts.Options{
		SeesCluster: o.seesCluster(), Renew: o.goal == Reinstall, Succeeds: renamed && o.stage.Own,
		KeepsJobs: o.Chart.SelfOrderedHooks, SideBySide: o.Chart.SelfOrderedHooks && !o.session.cramped,
		MigrationJobs: o.Chart.MigrationJobs, Probes: o.Probes,
	}
}

func (o *objectStep) plain() *manifests.Plain {
	return &manifests.Plain{
		History: o.session.historyOf(o.stage.Name, o.Name), Namespace: o.Namespace(),
		Patches: o.Patches, Version: o.Version, Probes: o.Probes,
	}
}

func (s *Session) historyOf(stage, step string) manifests.History {
	return manifests.History{Cluster: s.client, Name: stage + "." + step}
}

func (o *objectStep) buildManifests(ctx context.Context, env *spec.Env) (err error) {
	plain := o.plain()
	plain.Build = func(ctx context.Context) ([]manifests.Object, error) {
		built, err := o.Manifests.Build(ctx, env)
		if o.Manifests.Inputs == nil {
			// A builder may hand out the same objects each time, and comparing rewrites them.
			built = slices.Clone(built)
			for i, object := range built {
				built[i] = object.DeepCopy()
			}
		}
		return built, err
	}
	o.wanted = plain
	if o.Manifests.Inputs == nil {
		_, err := o.render(ctx)
		return err
	}
	var sources []string
	for _, id := range source.All() {
		sources = append(sources, env.Sources.Digest(id))
	}
	o.inputs, err = manifests.Digest(struct {
		Build           string
		Sources, Inputs []string
		Patches         []config.Patch
	}{o.session.options.Build, sources, o.Manifests.Inputs(env), o.Patches})
	if recorded := o.recorded(); recorded.Inputs == o.inputs {
		plain.KnownDigest = recorded.Digest
	}
	return err
}

// render also makes the step's secrets known to the redactor.
func (o *objectStep) render(ctx context.Context) (manifests.Content, error) {
	if o.content != nil {
		return *o.content, nil
	}
	select {
	case o.session.rendering <- struct{}{}:
		defer func() { <-o.session.rendering }()
	case <-ctx.Done():
		return manifests.Content{}, context.Cause(ctx)
	}
	content, err := o.wanted.Render(ctx)
	if err != nil {
		return content, fmt.Errorf("render %s: %w", o.Name, err)
	}
	o.learnSecrets(slices.Concat(content.Objects, content.Hooks)...)
	for _, earlier := range content.Earlier {
		o.session.Redactor.AddValues(earlier.Values)
		o.learnSecrets(earlier.Objects...)
	}
	o.content = &content
	return content, nil
}

func (o *objectStep) learnSecrets(objects ...manifests.Object) {
	for _, object := range objects {
		o.session.Redactor.AddObject(object, o.stage.Own, o.session.Config.Stages[o.stage.Name].Patches)
	}
}

// unchanged reports whether the step wants what its last run wrote in full.
func (o *objectStep) unchanged(ctx context.Context) (bool, error) {
	if digest := o.wanted.Digest(); digest == "" || digest != o.recorded().Digest {
		return false, nil
	}
	if o.seesCluster() {
		if _, err := o.render(ctx); err != nil {
			return false, err
		}
	}
	return o.wanted.Stored(), nil
}
