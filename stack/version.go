package stack

import (
	"cmp"
	"context"

	"github.com/Masterminds/semver/v3"

	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stack/spec"
)

// checkDeclaredVersions judges the versions that are known without rendering.
func (s *Session) checkDeclaredVersions(ctx context.Context, stage spec.Stage) error {
	for _, step := range stage.Steps {
		installed, err := s.installedVersion(ctx, stage.Name, step)
		if err == nil {
			err = s.checkUpgrade(step, installed, step.Version)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// installedVersion takes the cluster's word over the record's, since another tool may have upgraded the step.
func (s *Session) installedVersion(ctx context.Context, stage string, step spec.Step) (live string, err error) {
	if step.Installed != nil {
		live, err = step.Installed(ctx, s.Env())
	}
	return cmp.Or(live, s.records.Get(stage).Step(step.Name).Version), err
}

func (s *Stack) checkUpgrade(step spec.Step, installed, wanted string) error {
	if installed == "" || wanted == "" || installed == wanted {
		return nil
	}
	// No flag overrules the step's own refusal, so that comes before any advice to pass one.
	if step.CheckUpgrade != nil {
		if err := step.CheckUpgrade(installed); err != nil {
			return manifests.Refuse("%w", err)
		}
	}
	from, fromErr := semver.NewVersion(installed)
	to, toErr := semver.NewVersion(wanted)
	if fromErr == nil && toErr == nil && to.LessThan(from) && !s.options.AllowDowngrade {
		return manifests.Refuse("%s is at %s, so %s would be a downgrade: use stackctl rollback, or pass --allow-downgrade",
			step.Name, installed, wanted)
	}
	return nil
}

// checkVersion returns the version that a rendered step would have, or refuses it.
func (o *objectStep) checkVersion(ctx context.Context, content manifests.Content) (string, error) {
	installed, err := o.session.installedVersion(ctx, o.stage.Name, o.Step)
	// A chart's own version counts only where the step declares none.
	countsChart := o.Chart == nil || o.Version == ""
	switch {
	case err != nil:
		return "", err
	case o.goal == Rollback && o.CheckUpgrade != nil && installed != "" && installed != content.Version:
		return "", manifests.Refuse("%s is at %s, and cannot be rolled back to %s", o.Name, installed, content.Version)
	case o.goal == Rollback && !countsChart:
		return "", nil
	case o.goal == Rollback:
		return content.Version, nil
	case countsChart:
		return content.Version, o.session.checkUpgrade(o.Step, cmp.Or(installed, content.Installed), content.Version)
	}
	return o.Version, o.session.checkUpgrade(o.Step, installed, o.Version)
}

// checkChanges lets a step judge its updates by the live objects, which know more than the records.
func (o *objectStep) checkChanges(changes []*manifests.Change) error {
	for _, change := range changes {
		if o.CheckChange == nil || change.Verb != manifests.Update {
			continue
		}
		if err := o.CheckChange(change.Live, change.Wanted, o.session.options.AllowDowngrade); err != nil {
			return manifests.Refuse("%s: %w", change, err)
		}
	}
	return nil
}
