package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/charts"
	"github.com/stackctl/stackctl/internal/packed"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/stages"
	"github.com/stackctl/stackctl/wait"
)

const historyFormat = "stackctl.io/history.v1"

// revision is one state of a manifests step. Like a release it leaves the CRDs out: they only move forward.
type revision struct {
	Digest  string             `json:"digest"`
	Version string             `json:"version,omitempty"`
	Objects []manifests.Object `json:"objects"`
}

func historyRef(stage, step string) kube.Ref {
	return kube.Core("Secret", kube.Namespace, "history."+stage+"."+step)
}

func (e *Engine) readHistory(ctx context.Context, stage, step string) (map[string][]byte, error) {
	data, err := e.client.SecretData(ctx, kube.Namespace, historyRef(stage, step).Name)
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return data, err
}

// saveHistory keeps a manifests step's present and previous revisions.
func (s *stepRun) saveHistory(ctx context.Context, diff *difference) (err error) {
	var stored map[string][]byte
	if len(diff.before.Inventory) > 0 {
		if stored, err = s.readHistory(ctx, s.stage.Name, s.step.Name); err != nil || string(stored["digest"]) == diff.digest {
			return err
		}
	}
	objects := slices.DeleteFunc(slices.Clone(diff.objects), func(object manifests.Object) bool { return kube.RefOf(object).Is("CustomResourceDefinition") })
	data := map[string][]byte{"digest": []byte(diff.digest), "previous": stored["current"], "rollback": strconv.AppendBool(nil, s.back)}
	if data["current"], err = packed.Marshal(revision{Digest: diff.digest, Version: diff.version, Objects: objects}); err != nil {
		return err
	}
	if len(data["current"])+len(data["previous"]) > packed.SecretLimit-1024 {
		s.task.Report(stages.Notice, s.step.Name+" is too large to keep a revision of, so it cannot be rolled back")
		delete(data, "current")
		delete(data, "previous")
	}
	return s.client.PutSecret(ctx, recordSecret(s.stage.Name+"."+s.step.Name, "history", historyFormat, data), stored != nil)
}

// desirePrevious makes the steps that the stage's last change touched want what they had before it.
func (r *stageRun) desirePrevious(ctx context.Context) error {
	for _, step := range r.stage.Steps {
		if before := r.record.step(step.Name); !step.Applies() || before.Edition != r.record.Edition || !r.record.present() {
			continue
		}
		d := &desire{stage: r.stage, step: step, use: &outputUse{}, decision: charts.Decision{Action: charts.Rollback}}
		previous := r.previousManifests
		if step.Chart != nil {
			previous = r.previousRelease
		}
		found, err := previous(ctx, d)
		if err != nil {
			return err
		}
		if found {
			r.desires[step.Name] = d
		}
	}
	if len(r.desires) == 0 {
		return errors.New("there is no earlier revision to roll back to")
	}
	return nil
}

func (r *stageRun) previousManifests(ctx context.Context, d *desire) (bool, error) {
	stored, err := r.readHistory(ctx, r.stage.Name, d.step.Name)
	if err != nil || len(stored["previous"]) == 0 {
		return false, err
	}
	target := stored["previous"]
	if string(stored["rollback"]) == "true" && !r.record.Ready {
		// A rollback that did not finish has already made its target the present revision.
		target = stored["current"]
	}
	previous, err := packed.Unmarshal[revision](target)
	d.digest, d.version, d.objects = previous.Digest, previous.Version, previous.Objects
	return true, err
}

func (r *stageRun) previousRelease(ctx context.Context, d *desire) (found bool, err error) {
	if d.store, err = r.storeOf(ctx, d.step.Chart.Namespace, d.step.Chart.Release); err != nil || len(d.store.History) < 2 {
		return false, err
	}
	latest := d.store.History.Latest()
	target := d.store.History.Previous()
	if target.Number == 0 {
		return false, nil
	}
	present, err := d.store.Read(ctx, latest.Number)
	if err != nil {
		return false, err
	}
	previous, err := d.store.Read(ctx, target.Number)
	if err != nil {
		return false, err
	}
	d.digest = cmp.Or(target.Digest, "foreign")
	d.decision = charts.Decision{Action: charts.Rollback, Revision: latest.Number + 1, Digest: d.digest}
	d.useRelease(previous)
	// Only the one unfinished revision since then can be known not to have migrated.
	return true, r.checkMigrations(ctx, d.step.Chart, present, previous, !latest.Deployed() && latest.Number == target.Number+1)
}

// checkMigrations refuses to run older code on a schema that a newer image may have migrated.
func (e *Engine) checkMigrations(ctx context.Context, chart *spec.Chart, present, previous *charts.Release, unfinished bool) error {
	imagesOf := func(release *charts.Release) map[string]string {
		images := map[string]string{}
		for _, object := range release.All() {
			name := object.GetName()
			named := object.GetKind() == "Job" && (strings.Contains(name, "db-sync") || strings.Contains(name, "migrat"))
			containers, _, _ := unstructured.NestedSlice(object.Object, "spec", "template", "spec", "containers")
			for _, container := range containers {
				if fields, _ := container.(map[string]any); named || slices.Contains(chart.MigrationJobs, name) {
					images[name] += fmt.Sprint(" ", fields["image"])
				}
			}
		}
		return images
	}
	earlier := imagesOf(previous)
	for name, image := range imagesOf(present) {
		if earlier[name] == image {
			continue
		}
		unused, err := wait.NeverStarted(ctx, e.client.View(), kube.Ref{APIVersion: "batch/v1", Kind: "Job", Namespace: chart.Namespace, Name: name})
		if err != nil {
			return err
		}
		if !unfinished || !unused {
			return fmt.Errorf("%s has run a database migration with image%s, which the previous revision did not use: its code may not read the schema; restore the database from a backup, then set the old version in the config", name, image)
		}
	}
	return nil
}
