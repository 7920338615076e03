package charts

import (
	"context"

	"github.com/stackctl/stackctl/manifests"
)

// DeleteHooks returns what runs the hooks for before and after a release's removal. They are those of the last
// revision that was deployed: a later one that failed may have failed for a reason that would stop them too.
func (s Store) DeleteHooks(ctx context.Context) (before, after manifests.Finish, err error) {
	deployed := &Release{}
	good := s.History.LastGood()
	if good.Number > 0 {
		deployed, err = s.Read(ctx, good.Number)
		if err != nil {
			return nil, nil, err
		}
	}
	_, err = manifests.Place(ctx, s.Cluster, deployed.all(), nil, s.Namespace)
	return deployed.runAndRemove("pre-"), deployed.runAndRemove("post-"), err
}

// runAndRemove removes the hooks once they have run: no later revision would.
func (r *Release) runAndRemove(phase string) manifests.Finish {
	event := phase + string(Uninstall)
	return func(ctx context.Context, writer manifests.Writer) error {
		run := &hookRun{name: event, hooks: r.hooksOn(event, event)}
		if err := run.check(ctx, writer.Cluster, manifests.Basis{}); err != nil {
			return err
		}
		if err := run.complete(ctx, writer); err != nil {
			return err
		}
		return manifests.Each(ctx, run.started, func(ctx context.Context, one startedHook) error {
			if !one.entry().Owns(one.live) {
				return nil
			}
			return writer.Cluster.Delete(ctx, one.ref(), one.live.GetUID())
		})
	}
}

// Forget deletes the history.
func (s Store) Forget(ctx context.Context) error {
	for _, revision := range s.History {
		if err := s.Cluster.Delete(ctx, s.ref(revision.Number), ""); err != nil {
			return err
		}
	}
	return nil
}
