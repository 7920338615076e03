package deploy

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/stages"
)

// droppedSteps returns the recorded steps that the stage no longer has: those that can
// simply go, and those with a release, a custom resource or other data, which are left running.
func droppedSteps(stage spec.Stage, record stageRecord) (prunable, left []stepRecord) {
	for _, step := range record.Steps {
		switch {
		case len(step.Inventory) == 0 || slices.ContainsFunc(stage.Steps, func(wanted spec.Step) bool { return wanted.Name == step.Name }):
		case step.Release != "" || slices.ContainsFunc(step.Inventory, func(entry manifests.Entry) bool { return entry.Custom() || isData(entry) }):
			left = append(left, step)
		default:
			prunable = append(prunable, step)
		}
	}
	return prunable, left
}

func (r *stageRun) pruneDroppedSteps(ctx context.Context) error {
	prunable, left := droppedSteps(r.stage, r.record)
	for _, step := range left {
		r.task.Report(stages.Notice, fmt.Sprintf("its part %s is no longer in the config; it may hold data, so it was left running until the stage is removed", step.Name))
	}
	for _, step := range prunable {
		others := r.record
		others.Steps = slices.DeleteFunc(slices.Clone(others.Steps), func(other stepRecord) bool { return other.Name == step.Name })
		doomed, err := manifests.Existing(ctx, r.client, step.Inventory.Without(others.owned()), func(entry manifests.Entry, _ metav1.Object) bool {
			return r.records.ownerOf(sameObject(entry.Ref), r.stage.Name, "") == ""
		})
		if err == nil {
			err = r.writer(r.task, r.await).Remove(ctx, doomed)
		}
		if err == nil {
			err = r.client.Delete(ctx, historyRef(r.stage.Name, step.Name), "")
		}
		if err != nil {
			return err
		}
		r.record = others
	}
	return nil
}
