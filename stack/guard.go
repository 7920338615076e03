package stack

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stackctl/stackctl/charts"
	"github.com/stackctl/stackctl/internal/secrets"
	"github.com/stackctl/stackctl/internal/state"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/stages/atmosphere"
)

const (
	noNewPasswords = "stackctl will not invent new passwords for existing data"
	importAdvice   = noNewPasswords + ". Run `stackctl import INVENTORY` for a cloud that Atmosphere built, " +
		"or `stackctl secrets import FILE` to restore a backup"
)

func builtIn(stage string) bool { return slices.Contains(atmosphere.Names(), stage) }

// protectsData reports whether a stage has a database or keys that only the original secrets open.
func protectsData(stage spec.Stage) bool {
	migrates := func(step spec.Step) bool { return step.Chart != nil && len(step.Chart.MigrationJobs) > 0 }
	return len(stage.KeySecrets) > 0 || slices.ContainsFunc(stage.Steps, migrates)
}

// checkSecrets refuses to make again a stored secret that a stage has used.
func (s *Session) checkSecrets() error {
	stored := s.secrets.All()
	for _, record := range s.records.All() {
		if !s.secrets.Stored() && builtIn(record.Name) {
			return fmt.Errorf("stages are installed, but Secret %s/%s is gone: %s",
				kube.Namespace, secrets.SecretName, importAdvice)
		}
		for _, name := range record.Secrets {
			if _, found := stored[name]; !found && s.graph.Has(record.Name) {
				return fmt.Errorf("stage %s uses the secret %s, which Secret %s/%s lacks: %s. Run `stackctl secrets "+
					"import FILE` with a later backup", record.Name, name, kube.Namespace, secrets.SecretName, noNewPasswords)
			}
		}
	}
	return nil
}

// missingKey says which key Secret a stage has lost, or returns "".
func (s *Session) missingKey(ctx context.Context, name string) (string, error) {
	for _, key := range s.records.Get(name).FilledKeys {
		live, err := s.client.View().Object(ctx, key)
		if err != nil {
			return "", err
		}
		if live == nil && slices.Contains(s.stages[name].KeySecrets, key) {
			return fmt.Sprintf("its key %s is gone: restore it with `stackctl secrets import FILE`", key), nil
		}
	}
	return "", nil
}

// checkReleases refuses to build on a cloud whose releases or data are not ours.
func (s *Session) checkReleases(ctx context.Context, names []string) error {
	var foreign, withData []string
	chosen := setOf(names)
	for _, name := range s.Names() {
		stage, record := s.stages[name], s.records.Get(name)
		if s.cloud.Imported && !stage.Own {
			continue
		}
		for _, step := range stage.Steps {
			if step.Chart == nil || record.Phase != state.Absent && !stage.Own {
				continue
			}
			history, err := charts.HistoryOf(ctx, s.client, step.Chart.Namespace, step.Chart.Release)
			if err != nil {
				return err
			}
			release := state.Release{Namespace: step.Chart.Namespace, Name: step.Chart.Release}
			ours := s.released(release) || slices.Contains(record.Retired, release)
			switch {
			case len(history) > 0 && protectsData(stage):
				withData = append(withData, release.Namespace+"/"+release.Name)
			case len(history) > 0 && !ours && chosen[name] && !s.options.Adopt:
				foreign = append(foreign, release.Namespace+"/"+release.Name)
			case protectsData(stage) && !s.secrets.Stored():
				if err := s.checkNoClaims(ctx, release.Namespace); err != nil {
					return err
				}
			}
		}
	}
	if len(withData) > 0 {
		return fmt.Errorf("this cluster already runs %s, which stackctl did not install: %s", listOf(withData), importAdvice)
	}
	if len(foreign) > 0 {
		return fmt.Errorf("stackctl did not install the Helm releases %s: pass --adopt to take them over, "+
			"or turn their stages off", listOf(foreign))
	}
	return nil
}

func (s *Session) checkNoClaims(ctx context.Context, namespace string) error {
	claims, err := s.client.View().List(ctx, kube.Core("PersistentVolumeClaim", namespace, ""), nil)
	if err != nil || len(claims) == 0 {
		return err
	}
	return fmt.Errorf("namespace %s holds claims such as %s, but the cluster has no stored secrets: %s",
		namespace, claims[0].GetName(), importAdvice)
}

// checkChoices refuses a config that would take a stage away from its data, as a forgotten `profile: ha` would.
func (s *Session) checkChoices(names ...string) error {
	var changed []string
	for _, name := range names {
		for key, was := range s.records.Get(name).RestsOn {
			if now, stated := s.stages[name].RestsOn[key]; stated && now != was {
				changed = append(changed, fmt.Sprintf("%s is %s, but was %s", key, now, was))
			}
		}
	}
	if len(changed) == 0 || s.options.Reconfigure {
		return nil
	}
	slices.Sort(changed)
	return fmt.Errorf("the config's %s: existing data rests on that, and stackctl does not move it. "+
		"Change the config back, or pass --reconfigure", strings.Join(slices.Compact(changed), "; "))
}
