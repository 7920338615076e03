package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/charts"
	"github.com/stackctl/stackctl/internal/secrets"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stack/spec"
)

const importAdvice = "stackctl will not invent new passwords for existing data. Run `stackctl import INVENTORY` for a cloud that Atmosphere built, or `stackctl secrets import FILE` to restore a backup"

// protectsData reports whether a stage has a database or keys that only the original secrets open.
func protectsData(stage spec.Stage) bool {
	return len(stage.KeySecrets) > 0 || slices.ContainsFunc(stage.Steps, func(step spec.Step) bool { return step.Chart != nil && len(step.Chart.MigrationJobs) > 0 })
}

// checkOwnership refuses, before any write, to build on a cloud whose secrets or releases are not ours.
func (e *Engine) checkOwnership(ctx context.Context, names []string) error {
	if !e.secrets.Stored() && slices.ContainsFunc(e.records.names(), func(name string) bool { return !e.stages[name].Own }) {
		return fmt.Errorf("stages are installed, but Secret %s/%s is gone: %s", kube.Namespace, secrets.SecretName, importAdvice)
	}
	var foreign, withData []string
	chosen := setOf(names)
	for _, name := range e.Names() {
		stage := e.stages[name]
		if e.records.get(name).Name != "" || e.cloud.imported && !stage.Own {
			continue
		}
		for _, step := range stage.Steps {
			if step.Chart == nil {
				continue
			}
			history, err := charts.HistoryOf(ctx, e.client, step.Chart.Namespace, step.Chart.Release)
			if err != nil {
				return err
			}
			switch release := step.Chart.Namespace + "/" + step.Chart.Release; {
			case len(history) > 0 && protectsData(stage):
				withData = append(withData, release)
			case len(history) > 0 && chosen[name] && !e.Adopt:
				foreign = append(foreign, release)
			case protectsData(stage) && !e.secrets.Stored():
				claims, err := e.client.View().List(ctx, kube.Core("PersistentVolumeClaim", step.Chart.Namespace, ""), nil)
				if err != nil {
					return err
				}
				if len(claims) > 0 {
					return fmt.Errorf("namespace %s holds claims such as %s, but the cluster has no stored secrets: %s", step.Chart.Namespace, claims[0].GetName(), importAdvice)
				}
			}
		}
	}
	if len(withData) > 0 {
		return fmt.Errorf("this cluster already runs %s, which stackctl did not install: %s", strings.Join(withData, ", "), importAdvice)
	}
	if len(foreign) > 0 {
		return errors.New("stackctl did not install the Helm releases " + strings.Join(foreign, ", ") + ": pass --adopt to take them over, or turn their stages off")
	}
	return nil
}

// checkChoices refuses a config that would take a stage away from its data, as a forgotten `profile: ha` would.
func (e *Engine) checkChoices(names []string) error {
	var changed []string
	for _, name := range names {
		for key, was := range e.records.get(name).RestsOn {
			if now, stated := e.stages[name].RestsOn[key]; stated && now != was {
				changed = append(changed, fmt.Sprintf("%s is %s, but was %s", key, now, was))
			}
		}
	}
	if slices.Sort(changed); len(changed) == 0 || e.Reconfigure {
		return nil
	}
	return fmt.Errorf("the config's %s: existing data rests on that, and stackctl does not move it. Change the config back, or pass --reconfigure", strings.Join(slices.Compact(changed), "; "))
}

// claim decides whether a step may take over an object that exists but is not in its inventory.
func (e *Engine) claim(stage spec.Stage, step spec.Step) func(manifests.Object) error {
	return func(live manifests.Object) error {
		ref, release := kube.RefOf(live), charts.Owner(live.GetAnnotations())
		ours := slices.ContainsFunc(live.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == kube.FieldManager })
		other := e.records.ownerOf(sameObject(ref), stage.Name, "")
		switch {
		case e.Adopt || ref.Is("Namespace", "CustomResourceDefinition") || other == "" && husk(live):
			return nil
		case other != "":
			return manifests.Refuse("it belongs to stage %s: pass --adopt to move it", other)
		case step.Chart != nil && release == step.Chart.Namespace+"/"+step.Chart.Release, e.cloud.imported && !stage.Own, ours && release == "":
			return nil
		case release != "":
			return manifests.Refuse("it belongs to Helm release %s: pass --adopt to take it over", release)
		}
		var managers []string
		for _, entry := range live.GetManagedFields() {
			managers = append(managers, entry.Manager)
		}
		return manifests.Refuse("it exists already, written by %s: pass --adopt to take it over", strings.Join(slices.Compact(append(managers, "someone else")[:max(len(managers), 1)]), ", "))
	}
}

// husk recognises what the aggregation controller makes of a ClusterRole that is deleted under it: it applies the
// rules all the same, which creates a role that holds nothing else.
func husk(live manifests.Object) bool {
	written := slices.ContainsFunc(live.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager != "clusterrole-aggregation-controller"
	})
	untraced := len(live.GetManagedFields()) == 0 && live.Object["rules"] != nil
	return kube.RefOf(live).Is("ClusterRole") && !written && !untraced &&
		live.Object["aggregationRule"] == nil && len(live.GetLabels())+len(live.GetAnnotations()) == 0
}
