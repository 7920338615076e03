package deploy

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"

	"github.com/stackctl/stackctl/charts"
	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/source"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stack/spec"
)

// desire is what one chart or manifests step wants. Its digest is known at once; its
// objects are rendered only if they are needed.
type desire struct {
	stage spec.Stage
	step  spec.Step
	use   *outputUse

	digest, inputs, version string
	// render fills objects and release. It is nil once it has.
	render  func(context.Context) error
	objects []manifests.Object

	values   config.Values
	store    charts.Store
	decision charts.Decision
	release  *charts.Release
}

// desireOf builds a step as far as its digest. renew asks for a new revision of an unchanged release.
func (e *Engine) desireOf(ctx context.Context, stage spec.Stage, step spec.Step, renew bool) (d *desire, err error) {
	env, use := e.env(stage.Name, silent)
	d = &desire{stage: stage, step: step, use: use, version: step.Version}
	if step.Chart != nil {
		err = e.desireChart(ctx, d, env, renew)
	} else {
		err = e.desireManifests(ctx, d, env)
	}
	return d, cmp.Or(err, e.secrets.Err())
}

func (e *Engine) chartOf(ctx context.Context, chart *spec.Chart) (charts.Chart, error) {
	switch {
	case chart.Files != nil:
		return charts.FromFS(chart.Files, ".")
	case chart.Location != nil:
		return charts.Locate(ctx, *chart.Location, e.Cache)
	}
	return charts.Pinned(func() (fs.FS, error) { return e.Sources.FS(ctx, chart.Source) }, chart.Dir, source.Digest(chart.Source)), nil
}

func (e *Engine) desireChart(ctx context.Context, d *desire, env *spec.Env, renew bool) error {
	declared := d.step.Chart
	chart, err := e.chartOf(ctx, declared)
	if err == nil && declared.Values != nil {
		d.values, err = declared.Values(ctx, env)
	}
	if err != nil {
		return err
	}
	d.values = config.Merge(d.values, declared.Overrides)
	request := charts.Request{
		Name: declared.Release, Namespace: declared.Namespace, Values: d.values, Patches: d.step.Patches,
		KubeVersion: e.facts.KubernetesVersion, APIVersions: declared.APIVersions,
	}
	if d.digest, err = request.Digest(chart); err != nil {
		return err
	}
	if d.store, err = e.storeOf(ctx, declared.Namespace, declared.Release); err != nil {
		return err
	}
	d.decision = charts.Decide(d.store.History, d.digest, renew)
	d.render = func(ctx context.Context) (err error) {
		live := e.client
		if declared.Location == nil {
			live = nil
		}
		if d.release, err = charts.Render(ctx, chart, request, d.decision, live); err != nil {
			return err
		}
		if latest := d.store.History.Latest(); d.decision.Revision == latest.Number && (latest.Deployed() || latest.Status.IsPending()) {
			// A chart may render differently each time: drift is judged against, and a killed run goes on with, what was stored.
			crds := d.release.CRDs
			if d.release, err = d.store.Read(ctx, d.decision.Revision); err != nil {
				return err
			}
			d.release.CRDs = crds
		}
		d.useRelease(d.release)
		return nil
	}
	return nil
}

func (d *desire) useRelease(release *charts.Release) {
	d.release, d.version = release, cmp.Or(d.version, release.Version())
	d.objects = append(release.CRDs[:len(release.CRDs):len(release.CRDs)], release.Objects...)
}

func (e *Engine) storeOf(ctx context.Context, namespace, release string) (store charts.Store, err error) {
	store = charts.Store{Cluster: e.client, Namespace: namespace, Name: release}
	if e.client != nil {
		store.History, err = charts.HistoryOf(ctx, e.client, namespace, release)
	}
	return store, err
}

func (e *Engine) desireManifests(ctx context.Context, d *desire, env *spec.Env) (err error) {
	declared := d.step.Manifests
	d.render = func(ctx context.Context) error {
		built, err := declared.Build(ctx, env)
		if err != nil {
			return err
		}
		if d.objects, err = manifests.Patch(built, d.step.Patches); err != nil {
			return err
		}
		if declared.Inputs == nil {
			// A builder may hand out the same objects each time, and comparing rewrites them.
			d.objects = copies(d.objects)
		}
		d.digest, err = manifests.Digest(struct {
			Namespace string
			Objects   []manifests.Object
		}{declared.Namespace, d.objects})
		return err
	}
	if declared.Inputs == nil {
		return e.render(ctx, d)
	}
	d.inputs, err = manifests.Digest(struct {
		Build   string
		Inputs  []string
		Patches []config.Patch
	}{e.Build, declared.Inputs(env), d.step.Patches})
	if before := e.records.get(d.stage.Name).step(d.step.Name); before.Inputs == d.inputs {
		d.digest = before.Digest
	}
	return err
}

func copies(objects []manifests.Object) []manifests.Object {
	copied := make([]manifests.Object, len(objects))
	for i, object := range objects {
		copied[i] = object.DeepCopy()
	}
	return copied
}

// render produces the desire's objects, unless it has already.
func (e *Engine) render(ctx context.Context, d *desire) error {
	if d.render == nil {
		return nil
	}
	select {
	case e.rendering <- struct{}{}:
		defer func() { <-e.rendering }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if err := d.render(ctx); err != nil {
		return fmt.Errorf("render %s: %w", d.step.Name, err)
	}
	for _, object := range d.all() {
		e.Redactor.AddObject(object, d.stage.Own, e.Config.Stages[d.stage.Name].Patches)
		if err := manifests.CheckRendered(object); err != nil {
			return err
		}
	}
	d.render = nil
	return nil
}

// all lists the rendered objects with the hooks.
func (d *desire) all() []manifests.Object {
	if d.release != nil {
		return d.release.All()
	}
	return d.objects
}

// releases reports whether the desire makes a new revision of a release.
func (d *desire) releases() bool { return d.step.Chart != nil && d.decision.Action != charts.Keep }

// Rendered is one step as it would be applied.
type Rendered struct {
	Step spec.Step
	// Values are a chart's.
	Values config.Values
	// Objects include a chart's CRDs and the hooks that an install or upgrade runs.
	Objects []manifests.Object
}

// Render renders each chart and manifests step of a stage.
func Render(ctx context.Context, e *Engine, stage spec.Stage) (rendered []Rendered, err error) {
	for _, step := range stage.Steps {
		if !step.Applies() {
			continue
		}
		d, err := e.desireOf(ctx, stage, step, false)
		if err == nil {
			err = e.render(ctx, d)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", stage.Name, err)
		}
		objects := d.objects
		for _, hook := range d.hooks() {
			if hook.Deploys() {
				objects = append(objects, hook.Object)
			}
		}
		rendered = append(rendered, Rendered{Step: step, Values: d.values, Objects: objects})
	}
	return rendered, nil
}

func (d *desire) hooks() []charts.Hook {
	if d.release == nil {
		return nil
	}
	return d.release.Hooks
}
