package charts

import (
	"context"
	"slices"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
)

// Options say how a release is run.
type Options struct {
	// SeesCluster lets the chart look objects up and see the served APIs, as under the helm program.
	// Its release then gets a new revision when that changes what it renders.
	SeesCluster bool
	// Renew asks for a new revision of an unchanged release.
	Renew bool
	// Succeeds says that the objects run already under another release's name, so that even the first revision upgrades.
	Succeeds bool
	// KeepsJobs says that pods look for the hook Jobs, so that a lost one is run again.
	KeepsJobs bool
	// SideBySide starts the hook Jobs of an event together.
	SideBySide bool
	// MigrationJobs change a database schema, beside those whose names say so.
	MigrationJobs []string
	// Probes are objects that the chart's fail-open webhooks must deny.
	Probes []manifests.Object
}

// Step is a manifests.Step for a Helm release.
type Step struct {
	options  Options
	store    Store
	chart    Chart
	request  Request
	decision Decision

	// release and earlier, the revisions whose objects may be live, are set once the step is rendered.
	release *Release
	earlier []*Release
	content *manifests.Content
}

// Want returns the step that brings a release to a chart and a request.
func Want(store Store, chart Chart, request Request, options Options) (*Step, error) {
	digest, err := request.digest(chart)
	step := &Step{options: options, store: store, chart: chart, request: request}
	step.decision = step.succeeding(Decide(store.History, digest, options.Renew))
	return step, err
}

// succeeding makes an install an upgrade where the objects run already.
func (s *Step) succeeding(decision Decision) Decision {
	if decision.Action == Install && s.options.Succeeds {
		decision.Action = Upgrade
	}
	return decision
}

// Digest implements manifests.Step.
func (s *Step) Digest() string { return s.decision.Digest }

// Stored implements manifests.Step. A chart that sees the cluster can tell only once it is rendered.
func (s *Step) Stored() bool {
	return s.decision.Action == Keep && (s.content != nil || !s.options.SeesCluster)
}

// Render implements manifests.Step.
func (s *Step) Render(ctx context.Context) (manifests.Content, error) {
	if s.content != nil {
		return *s.content, nil
	}
	if s.release == nil {
		if err := s.render(ctx); err != nil {
			return manifests.Content{}, err
		}
	}
	content := manifests.Content{
		Objects: slices.Concat(s.release.CRDs, s.release.Objects), Version: s.release.Version(), Values: s.request.Values,
	}
	for _, hook := range s.release.hooks {
		if hook.deploys() {
			content.Hooks = append(content.Hooks, hook.object)
		}
	}
	for _, object := range s.release.all() {
		if err := checkComplete(object); err != nil {
			return content, err
		}
	}
	if err := s.readEarlier(ctx, &content); err != nil {
		return content, err
	}
	s.content = &content
	return content, nil
}

func (s *Step) rendering(decision Decision) rendering {
	rendering := rendering{chart: s.chart, request: s.request, decision: decision}
	if s.options.SeesCluster {
		rendering.cluster = s.store.Cluster
	}
	return rendering
}

// render prefers the stored revision of the same request: a chart may render differently each time,
// and drift is judged against, and a stopped run goes on with, what was applied.
func (s *Step) render(ctx context.Context) (err error) {
	latest := s.store.History.Latest()
	if latest.Digest == s.decision.Digest {
		if s.release, err = s.storedIfCurrent(ctx, latest); err != nil || s.release != nil {
			return err
		}
		s.decision = s.succeeding(s.store.History.next(s.decision.Digest))
	}
	rendering := s.rendering(s.decision)
	fresh, err := rendering.run(ctx)
	if err == nil {
		s.release, err = rendering.keepGenerated(ctx, fresh)
	}
	return err
}

// storedIfCurrent returns nil if the chart, with the cluster as it is now, no longer gives that revision.
func (s *Step) storedIfCurrent(ctx context.Context, latest Revision) (*Release, error) {
	asBefore := s.succeeding(s.store.History[:len(s.store.History)-1].next(latest.Digest))
	asBefore.Revision = latest.Number
	fresh, err := s.rendering(asBefore).run(ctx)
	if err != nil {
		return nil, err
	}
	stored, err := s.store.Read(ctx, latest.Number)
	if err != nil {
		return nil, err
	}
	stored.CRDs, stored.sight = fresh.CRDs, fresh.sight
	if fresh.sight == latest.sight || stored.matches(fresh, fresh) {
		return stored, nil
	}
	again, err := s.rendering(asBefore).run(ctx)
	if err != nil || !stored.matches(fresh, again) {
		return nil, err
	}
	return stored, nil
}

// readEarlier reads the last good revision and the unfinished ones after it.
func (s *Step) readEarlier(ctx context.Context, content *manifests.Content) error {
	if s.decision.Action == Keep {
		return nil
	}
	s.earlier = nil
	good := s.store.History.LastGood()
	for _, revision := range s.store.History {
		if revision.Number < good.Number {
			continue
		}
		earlier, err := s.store.Read(ctx, revision.Number)
		if err != nil {
			return err
		}
		if revision == good {
			content.Installed, s.release.record.Info.FirstDeployed = earlier.Version(), earlier.record.Info.FirstDeployed
		}
		s.earlier = append(s.earlier, earlier)
		content.Earlier = append(content.Earlier, manifests.Content{Objects: earlier.Objects, Values: earlier.Values()})
	}
	return nil
}

// released merges what the earlier revisions may have written. An unchanged release has only its own objects.
func (s *Step) released(ctx context.Context, defined manifests.Definitions) (map[kube.Key]manifests.Object, error) {
	revisions := s.earlier
	if s.decision.Action == Keep {
		revisions = []*Release{s.release}
	}
	objects := map[kube.Key]manifests.Object{}
	for _, revision := range revisions {
		if _, err := manifests.Place(ctx, s.store.Cluster, revision.Objects, defined, s.store.Namespace); err != nil {
			return nil, err
		}
		for _, object := range revision.Objects {
			key := kube.RefOf(object).Key()
			if older := objects[key]; older != nil && s.decision.Action != Keep {
				object.Object = config.Merge(older.Object, object.Object)
			}
			objects[key] = object
		}
	}
	return objects, nil
}
