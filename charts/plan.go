package charts

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	"helm.sh/helm/v3/pkg/release"
	corev1 "k8s.io/api/core/v1"

	"github.com/stackctl/stackctl/internal/packed"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
)

// plan is Helm's sequence: CRDs, the pending revision, the pre hooks, the objects, the post hooks, the outcome.
type plan struct {
	*Step
	basis      manifests.Basis
	difference manifests.Difference
	pre, post  *hookRun

	// revision is what the release gets, unless it is kept, and pending that revision's first Secret.
	revision stored
	pending  *corev1.Secret
	begun    bool
}

// Plan implements manifests.Step.
func (s *Step) Plan(ctx context.Context, basis manifests.Basis) (manifests.Plan, error) {
	content, err := s.Render(ctx)
	if err != nil {
		return nil, err
	}
	client, defined := s.store.Cluster, manifests.DefinedBy(content.Objects)
	p := &plan{Step: s, basis: basis}
	p.difference.From = s.store.History.LastGood().Mark()
	p.difference.To = manifests.Mark{Digest: s.decision.Digest, Revision: s.decision.Revision}
	everything := slices.Concat(s.release.CRDs, s.release.all())
	if p.difference.Unserved, err = manifests.Place(ctx, client, everything, defined, s.store.Namespace); err != nil {
		return nil, err
	}
	if err := p.planRevision(); err != nil {
		return nil, err
	}
	set := &manifests.Set{Basis: basis, Objects: content.Objects}
	if set.Released, err = s.released(ctx, defined); err != nil {
		return nil, err
	}
	for _, object := range set.Released {
		former := manifests.Named(kube.RefOf(object))
		former.Release = s.release.name()
		p.difference.Former = append(p.difference.Former, former)
	}
	if p.difference.Changes, err = manifests.Compare(ctx, client, set); err != nil {
		return nil, err
	}
	return p, p.planHooks(ctx)
}

// planRevision encodes the revision at once, so that one too large is refused before anything changes.
func (p *plan) planRevision() (err error) {
	if p.decision.Action == Keep {
		return nil
	}
	described := &manifests.Revision{
		Verb: string(p.decision.Action), Subject: "release " + p.release.name(), Note: "chart " + p.release.Version(),
	}
	if latest := p.store.History.Latest(); latest.Number > 0 && !latest.Deployed() {
		described.Note = fmt.Sprintf("revision %d is %s", latest.Number, latest.Status)
	}
	p.difference.Revision, p.revision = described, draft(p.release, p.decision)
	if p.pending, err = p.store.secret(p.revision, packed.SecretLimit-roomForOutcome); err != nil {
		return manifests.Refuse("%w", err)
	}
	return nil
}

func (p *plan) planHooks(ctx context.Context) error {
	runOf := func(phase string) *hookRun {
		event := phase + "-" + string(p.decision.Action)
		name := fmt.Sprintf("%s.%d.%.8s", event, p.decision.Revision, p.decision.Digest)
		return &hookRun{name: name, hooks: p.release.hooksOn(event, name), sideBySide: p.options.SideBySide}
	}
	p.pre, p.post = runOf("pre"), runOf("post")
	due := slices.Concat(p.pre.hooks, p.post.hooks)
	var lost []hook
	for _, one := range p.release.hooks {
		if !one.deploys() || one.record.Name == "" {
			continue
		}
		entry := one.entry()
		entry.Required = p.options.KeepsJobs && one.lasts() && entry.Is("Job")
		p.difference.Hooks = append(p.difference.Hooks, entry)
		if entry.Required && !slices.Contains(due, one) {
			if live, err := p.store.Cluster.View().Object(ctx, entry.Ref); err != nil {
				return err
			} else if live == nil {
				lost = append(lost, one)
			}
		}
	}
	p.post.hooks = slices.Concat(lost, p.post.hooks)
	for _, one := range slices.Concat(p.pre.hooks, p.post.hooks) {
		p.difference.Hooks = p.difference.Hooks.With(manifests.Inventory{one.entry()})
		p.difference.Runs = append(p.difference.Runs, one.ref())
	}
	if p.decision.Action == Keep {
		// What the revision's own run has left, such as a rollback's hooks, stays until the next.
		ran := p.basis.Before.Where(func(entry manifests.Entry) bool { return entry.Hook })
		p.difference.Hooks = p.difference.Hooks.With(ran)
	}
	if err := p.pre.check(ctx, p.store.Cluster, p.basis); err != nil {
		return err
	}
	return p.post.check(ctx, p.store.Cluster, p.basis)
}

// check refuses hooks that would replace what is someone else's, or what a user's chart does not let go.
func (r *hookRun) check(ctx context.Context, client *kube.Client, basis manifests.Basis) error {
	for _, one := range r.hooks {
		live, err := client.View().Object(ctx, one.ref())
		if err != nil {
			return err
		}
		if live == nil || live.GetDeletionTimestamp() != nil || one.servesAsItIs(live, r.name) {
			continue
		}
		known, _ := basis.Known.Find(one.ref())
		if !one.entry().Owns(live) && known.UID != live.GetUID() && !basis.Adopt && !basis.Inherit {
			return fmt.Errorf("hook %s: %w", one.ref(), manifests.NotOurs(live, ""))
		}
		if basis.Own && !one.mayReplace(live) {
			return manifests.Refuse("hook %s exists already, and its delete policy lacks %s: delete it, or add that",
				one.ref(), release.HookBeforeHookCreation)
		}
	}
	return nil
}

func (p *plan) Difference() *manifests.Difference { return &p.difference }

func (p *plan) Apply(ctx context.Context, writer manifests.Writer) (manifests.Finish, error) {
	finishObjects, err := p.difference.Write(ctx, writer, p.store.Namespace, p.options.Probes, func() error {
		if pending := p.pending; pending != nil {
			p.pending, p.begun = nil, true
			if err := p.store.begin(ctx, pending, p.decision); err != nil {
				return err
			}
		}
		return p.pre.complete(ctx, writer)
	})
	if err != nil {
		return nil, err
	}
	finishHooks, err := p.post.start(ctx, writer)
	return func(ctx context.Context, writer manifests.Writer) error {
		// A guarded object may wait for a hook that brings its webhook up, or a hook for it.
		group, groupCtx := errgroup.WithContext(ctx)
		group.Go(func() error { return finishHooks(groupCtx, writer) })
		group.Go(func() error { return finishObjects(groupCtx, writer) })
		if err := group.Wait(); err != nil || !p.begun {
			return err
		}
		if err := p.store.finish(ctx, p.revision, p.decision.Action, p.basis.Returnable); err != nil {
			return err
		}
		p.begun = false
		return nil
	}, err
}

func (p *plan) Abandon(ctx context.Context, reason string) error {
	if !p.begun {
		return nil
	}
	return p.store.write(ctx, p.revision, release.StatusFailed, reason)
}
