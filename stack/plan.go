package stack

import (
	"context"
	"slices"

	"github.com/stackctl/stackctl/internal/state"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/wait"
)

// restingPlan is that of a step that is as its last run left it: only its gates are checked.
type restingPlan struct{ step *objectStep }

func (restingPlan) changes() []Change { return nil }

func (p restingPlan) apply(_ context.Context, run *stepRun) (func(context.Context) error, error) {
	if p.step.wanted != nil {
		run.edit(func(step *state.Step) { step.Inputs = p.step.inputs })
	}
	return func(ctx context.Context) error { return run.awaitRollouts(ctx, p.step.recorded().Inventory) }, nil
}

// untouched reports, from watches alone, whether the step and its objects are as the last run left them.
func (o *objectStep) untouched(ctx context.Context) (bool, error) {
	if o.goal == Reinstall || o.session.records.Get(o.stage.Name).Phase != state.Ready {
		return false, nil
	}
	if same, err := o.unchanged(ctx); err != nil || !same {
		return false, err
	}
	view := o.session.client.View()
	for _, entry := range o.recorded().Inventory {
		if entry.Hook && !entry.Required {
			continue
		}
		live, err := view.Object(ctx, entry.Ref)
		if kube.WebhookDown(err) {
			return false, nil
		} else if err != nil || !entry.Untouched(live) {
			return false, err
		}
	}
	return true, nil
}

// plan is the one comparison behind up, upgrade, rollback, reinstall, plan and status.
func (o *objectStep) plan(ctx context.Context, survey *survey) (plan, error) {
	if o.wanted == nil {
		return restingPlan{o}, nil
	}
	if resting, err := o.untouched(ctx); err != nil || resting {
		return restingPlan{o}, err
	}
	content, err := o.render(ctx)
	if err != nil {
		return nil, err
	}
	p := &objectPlan{step: o, survey: survey, basis: o.basis(survey), before: o.recorded()}
	if p.version, err = o.checkVersion(ctx, content); err != nil {
		return nil, err
	}
	if p.Plan, err = o.wanted.Plan(ctx, p.basis); err != nil {
		return nil, err
	}
	return p, o.checkChanges(p.Difference().Changes)
}

func (o *objectStep) basis(survey *survey) manifests.Basis {
	session, record := o.session, o.session.records.Get(o.stage.Name)
	before := record.Step(o.Name).Inventory
	return manifests.Basis{
		Before: before, Known: before.With(record.Listed()),
		Holders:    func(wanted manifests.Entry) []manifests.Holder { return survey.holders(o.stage.Name, wanted) },
		Returnable: []manifests.Mark{record.LastReady[o.Name], record.ReadyBefore[o.Name]},
		Adopt:      session.options.Adopt, Inherit: session.cloud.Imported && !o.stage.Own,
		Renew: o.goal == Reinstall, Own: o.stage.Own,
	}
}

// gatesOf returns the gates of a step that owns the given inventory.
func gatesOf(step spec.Step, inventory manifests.Inventory) (gates []wait.Gate) {
	var written []wait.Applied
	// The first gate that is pending is the one reported, and a workload says more than its Service.
	services := inventory.Where(func(entry manifests.Entry) bool { return entry.Backed })
	for _, entry := range slices.Concat(inventory.Without(services), services) {
		// A hook that has run is done with, unless it left a webhook behind.
		if !entry.Hook || !entry.Transient && entry.Is("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration") {
			gates = append(gates, wait.Derive(entry.Applied, step.Probes)...)
			written = append(written, entry.Applied)
		}
	}
	for _, target := range step.Wait {
		gates = append(gates, target.Gate(written...))
	}
	return gates
}
