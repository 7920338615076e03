package manifests

import (
	"cmp"
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/config"
)

// Plain is a Step of manifests, which are applied server-side.
type Plain struct {
	History History
	// Namespace is created, and given to namespaced objects that name none.
	Namespace string
	// Build returns objects that the step may modify.
	Build   func(context.Context) ([]Object, error)
	Patches []config.Patch
	Version string
	// Probes are objects that the step's fail-open webhooks must deny.
	Probes []Object
	// KnownDigest, if set, is what Build is known to give.
	KnownDigest string

	objects  []Object
	rendered bool
}

// Recall makes the step want a state from its history.
func (p *Plain) Recall(ctx context.Context, mark Mark) error {
	recalled, err := p.History.find(ctx, mark)
	p.KnownDigest, p.Version, p.objects, p.rendered = recalled.Digest, recalled.Version, recalled.Objects, true
	return err
}

// Digest implements Step.
func (p *Plain) Digest() string { return p.KnownDigest }

// Stored implements Step. Nobody else writes this history, so the stage's record speaks for it.
func (p *Plain) Stored() bool { return true }

// Render implements Step.
func (p *Plain) Render(ctx context.Context) (Content, error) {
	if !p.rendered {
		if err := p.build(ctx); err != nil {
			return Content{}, err
		}
	}
	return Content{Objects: p.objects, Version: p.Version}, nil
}

func (p *Plain) build(ctx context.Context) error {
	built, err := p.Build(ctx)
	if err != nil {
		return err
	}
	if p.objects, err = Patch(built, p.Patches); err != nil {
		return err
	}
	p.KnownDigest, err = Digest(struct {
		Namespace string
		Objects   []Object
	}{p.Namespace, p.objects})
	p.rendered = err == nil
	return err
}

// Plan implements Step.
func (p *Plain) Plan(ctx context.Context, basis Basis) (Plan, error) {
	content, err := p.Render(ctx)
	if err != nil {
		return nil, err
	}
	client, namespace := p.History.Cluster, cmp.Or(p.Namespace, metav1.NamespaceDefault)
	plan := &plainPlan{step: p, basis: basis, difference: Difference{To: Mark{Digest: p.KnownDigest}}}
	plan.difference.Unserved, err = Place(ctx, client, content.Objects, DefinedBy(content.Objects), namespace)
	if err != nil {
		return nil, err
	}
	plan.difference.Changes, err = Compare(ctx, client, &Set{Basis: basis, Objects: content.Objects})
	return plan, err
}

type plainPlan struct {
	step       *Plain
	basis      Basis
	difference Difference
}

func (p *plainPlan) Difference() *Difference { return &p.difference }

func (p *plainPlan) Abandon(context.Context, string) error { return nil }

func (p *plainPlan) Apply(ctx context.Context, writer Writer) (Finish, error) {
	step := p.step
	return p.difference.Write(ctx, writer, step.Namespace, step.Probes, func() error {
		wanted := revision{Digest: step.KnownDigest, Version: step.Version, Objects: step.objects}
		fits, err := step.History.add(ctx, wanted, p.basis.Returnable)
		if err == nil && !fits {
			writer.Notice("its manifests are too large to keep a revision of, so rollback cannot return to them")
		}
		return err
	})
}
