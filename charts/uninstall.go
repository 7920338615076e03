package charts

import (
	"context"

	"github.com/stackctl/stackctl/manifests"
)

// DeleteHooks returns the deployed revision's hooks for before and after its removal.
func (s Store) DeleteHooks(ctx context.Context) (before, after []Hook, err error) {
	if !s.History.Latest().Deployed() {
		return nil, nil, nil
	}
	release, err := s.Read(ctx, s.History.Latest().Number)
	if err != nil {
		return nil, nil, err
	}
	_, err = manifests.Place(ctx, s.Cluster, release.All(), nil, s.Namespace)
	return release.Before(Uninstall), release.After(Uninstall), err
}

// RunAndRemove runs delete hooks, and then removes them: no later revision would.
func RunAndRemove(ctx context.Context, writer manifests.Writer, hooks []Hook) error {
	finish, err := HookRunner{Writer: writer, Run: string(Uninstall)}.Start(ctx, hooks)
	if err == nil {
		err = finish(ctx, writer)
	}
	for _, hook := range hooks {
		if err == nil && hook.Object.GetName() != "" {
			err = writer.Cluster.Delete(ctx, hook.Ref(), "")
		}
	}
	return err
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
