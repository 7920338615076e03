package deploy

import (
	"cmp"
	"context"

	"github.com/Masterminds/semver/v3"
	"github.com/hashicorp/go-multierror"

	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/stages"
)

// checkDeclaredVersions refuses a whole run, before any stage writes, for the versions that are known without rendering.
func (e *Engine) checkDeclaredVersions(ctx context.Context, names []string) error {
	var problems *multierror.Error
	for _, name := range names {
		for _, step := range e.stages[name].Steps {
			installed, err := e.installedVersion(ctx, e.records.get(name), step)
			if err == nil {
				err = e.checkVersion(step, installed, step.Version)
			}
			if err != nil {
				problems = multierror.Append(problems, &stages.StageError{Stage: name, Err: err})
			}
		}
	}
	return problems.ErrorOrNil()
}

// installedVersion takes the cluster's word over the record's, since another tool may have upgraded the step.
func (e *Engine) installedVersion(ctx context.Context, record stageRecord, step spec.Step) (live string, err error) {
	if step.Installed != nil {
		live, err = step.Installed(ctx, e.Env())
	}
	return cmp.Or(live, record.step(step.Name).Version), err
}

func (e *Engine) checkVersion(step spec.Step, installed, wanted string) error {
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
	if fromErr == nil && toErr == nil && to.LessThan(from) && !e.AllowDowngrade {
		return manifests.Refuse("%s is at %s, so %s would be a downgrade: use stackctl rollback, or pass --allow-downgrade",
			step.Name, installed, wanted)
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
