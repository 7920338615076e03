package charts

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/wait"
)

// Recall returns the step that brings a release back to a revision. Run again after a stop, it resumes.
func Recall(ctx context.Context, store Store, mark manifests.Mark, options Options) (*Step, error) {
	if !slices.ContainsFunc(store.History, func(revision Revision) bool { return revision.Mark() == mark }) {
		return nil, fmt.Errorf("release %s: %w", store.Name, manifests.ErrForgotten)
	}
	step := &Step{options: options, store: store, decision: Decide(store.History, mark.Digest, false)}
	var err error
	if step.release, err = store.Read(ctx, mark.Revision); err != nil || step.decision.Action == Keep {
		return step, err
	}
	step.decision.Action = Rollback
	return step, step.checkMigrations(ctx, mark.Revision)
}

// checkMigrations refuses to run older code on a schema that a newer image may have migrated.
func (s *Step) checkMigrations(ctx context.Context, target int) error {
	history := s.store.History
	if history.Latest().Digest == s.decision.Digest {
		// The run that began this rollback has looked.
		return nil
	}
	later := slices.DeleteFunc(slices.Clone(history), func(revision Revision) bool {
		return revision.Number <= target || revision.Number < history.LastGood().Number
	})
	earlier := s.migrationImages(s.release)
	for _, revision := range later {
		release, err := s.store.Read(ctx, revision.Number)
		if err != nil {
			return err
		}
		for name, image := range s.migrationImages(release) {
			if earlier[name] == image {
				continue
			}
			// Only the one unfinished revision since then can be known not to have migrated.
			job := kube.Ref{APIVersion: "batch/v1", Kind: "Job", Namespace: s.store.Namespace, Name: name}
			unused, err := wait.NeverStarted(ctx, s.store.Cluster.View(), job)
			if err != nil {
				return err
			}
			if !unused || len(later) > 1 || !revision.unfinished() {
				return fmt.Errorf("%s has run a database migration with image%s, which the previous revision did not "+
					"use: its code may not read the schema; restore the database from a backup, then set the old "+
					"version in the config", name, image)
			}
		}
	}
	return nil
}

func (s *Step) migrationImages(release *Release) map[string]string {
	images := map[string]string{}
	for _, object := range release.all() {
		name := object.GetName()
		saysSo := strings.Contains(name, "db-sync") || strings.Contains(name, "migrat")
		if object.GetKind() != "Job" || !saysSo && !slices.Contains(s.options.MigrationJobs, name) {
			continue
		}
		containers, _, _ := unstructured.NestedSlice(object.Object, "spec", "template", "spec", "containers")
		for _, container := range containers {
			fields, _ := container.(map[string]any)
			images[name] += fmt.Sprint(" ", fields["image"])
		}
	}
	return images
}
