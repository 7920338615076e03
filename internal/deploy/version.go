package deploy

import (
	"github.com/Masterminds/semver/v3"
	"github.com/hashicorp/go-multierror"

	"github.com/stackctl/stackctl/internal/spec"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stages"
)

// checkDeclaredVersions refuses a whole run, before any stage writes, for the versions that are known without rendering.
func (e *Engine) checkDeclaredVersions(names []string) error {
	var problems *multierror.Error
	for _, name := range names {
		for _, step := range e.stages[name].Steps {
			if err := e.checkVersion(step, e.records.get(name).step(step.Name).Version, step.Version); err != nil {
				problems = multierror.Append(problems, &stages.StageError{Stage: name, Err: err})
			}
		}
	}
	return problems.ErrorOrNil()
}

func (e *Engine) checkVersion(step spec.Step, installed, wanted string) error {
	if installed == "" || wanted == "" || installed == wanted {
		return nil
	}
	from, fromErr := semver.NewVersion(installed)
	to, toErr := semver.NewVersion(wanted)
	if fromErr == nil && toErr == nil && to.LessThan(from) {
		if e.AllowDowngrade {
			return nil
		}
		return manifests.Refuse("%s is at %s, so %s would be a downgrade: use stackctl rollback, or pass --allow-downgrade", step.Name, installed, wanted)
	}
	if step.CheckUpgrade != nil {
		if err := step.CheckUpgrade(installed); err != nil {
			return manifests.Refuse("%w", err)
		}
	}
	return nil
}

// checkChanges lets a step judge its updates by the live objects, which know more than the records.
func (e *Engine) checkChanges(diff *difference) error {
	for _, change := range diff.changes {
		if diff.step.CheckChange == nil || change.Verb != manifests.Update || change.Live == nil {
			continue
		}
		if err := diff.step.CheckChange(change.Live, change.Wanted, e.AllowDowngrade); err != nil {
			return manifests.Refuse("%s: %w", change, err)
		}
	}
	return nil
}
