package deploy

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/stackctl/stackctl/charts"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/wait"
)

// Health is a stage's state in one word.
type Health string

// The states of a stage.
const (
	Healthy      Health = "ready"
	Unhealthy    Health = "unready"
	NotInstalled Health = "not installed"
	// Orphaned is a stage that is installed but no longer in the config.
	Orphaned Health = "not in config"
)

// Report is how one stage stands.
type Report struct {
	Stage   string `json:"stage"`
	Health  Health `json:"health,omitempty"`
	Reason  string `json:"reason,omitempty"`
	Version string `json:"version,omitempty"`
	// Changes are what up would do.
	Changes []Change `json:"changes"`
	// Error is why the stage could not be compared.
	Error string `json:"error,omitempty"`
}

// Change is one thing that up would do.
type Change struct {
	// Verb is create, change, restart, recreate, delete, install, upgrade or run.
	Verb    string `json:"verb"`
	Subject string `json:"subject"`
	Note    string `json:"note,omitempty"`
	// Diff shows the changed lines, with secrets masked.
	Diff string `json:"diff,omitempty"`
	// Drift says that the cluster has changed, not the config.
	Drift bool `json:"drift,omitempty"`
}

// Inspect compares the named stages with the cluster and, if health is set, checks their gates. It writes nothing.
func (e *Engine) Inspect(ctx context.Context, names []string, health bool) ([]Report, error) {
	if err := e.checkOwnership(ctx, names); err != nil {
		return nil, err
	}
	reports := make([]Report, len(names))
	var inspecting errgroup.Group
	inspecting.SetLimit(4 * cmp.Or(e.Parallel, DefaultParallel))
	for i, name := range names {
		inspecting.Go(func() error {
			report, err := e.inspect(ctx, e.stages[name], health)
			if err != nil {
				report.Error = e.Redactor.Redact(err.Error())
			}
			reports[i] = report
			return context.Cause(ctx)
		})
	}
	return reports, inspecting.Wait()
}

func (e *Engine) inspect(ctx context.Context, stage spec.Stage, health bool) (report Report, err error) {
	report = Report{Stage: stage.Name, Changes: []Change{}}
	record := e.records.get(stage.Name)
	for _, step := range stage.Steps {
		version, err := e.installedVersion(ctx, record, step)
		if err != nil {
			return report, err
		}
		if version != "" && (report.Version == "" || step.Name == stage.Name) {
			report.Version = version
		}
	}
	if health {
		if report.Reason, err = e.unready(ctx, stage.Name); err != nil {
			return report, err
		}
		switch report.Health, report.Reason = Unhealthy, e.Redactor.Redact(report.Reason); {
		case !record.present():
			return Report{Stage: stage.Name, Health: NotInstalled, Changes: []Change{}}, nil
		case report.Reason == "":
			report.Health = Healthy
		}
	}
	if err := e.checkChoices([]string{stage.Name}); err != nil {
		return report, err
	}
	for _, step := range stage.Steps {
		changes, err := e.inspectStep(ctx, stage, step)
		if err != nil {
			return report, err
		}
		report.Changes = append(report.Changes, changes...)
	}
	prunable, _ := droppedSteps(stage, record)
	for _, step := range prunable {
		for _, entry := range step.Inventory {
			report.Changes = append(report.Changes, Change{Verb: string(manifests.Delete), Subject: entry.String()})
		}
	}
	if len(report.Changes) == 0 && record.present() && !record.Ready {
		report.Changes = append(report.Changes, Change{Verb: "run", Subject: "its gates", Note: "the last run did not finish"})
	}
	return report, nil
}

// unready says why a stage is not ready, or returns "".
func (e *Engine) unready(ctx context.Context, name string) (string, error) {
	record := e.records.get(name)
	if !record.present() {
		return "it is not installed", nil
	}
	var gates []wait.Gate
	unfinished := ""
	for _, step := range e.stages[name].Steps {
		before := record.step(step.Name)
		gates = append(gates, gatesOf(step, before.Inventory)...)
		if before.Release != "" {
			history, err := charts.HistoryOf(ctx, e.client, before.Namespace, before.Release)
			if err != nil {
				return "", err
			}
			if latest := history.Latest(); !latest.Deployed() {
				unfinished = fmt.Sprintf("release %s is %s", before.Release, cmp.Or(latest.Status.String(), "missing"))
			}
		}
		if !record.Ready && before.Digest == "" && (step.Applies() || step.Action != nil && step.Action.Pending == nil) {
			unfinished = cmp.Or(unfinished, "the last run did not finish "+step.Name)
		}
	}
	reason, err := wait.Check(ctx, e.client, gates)
	if reason != "" && unfinished != "" {
		return unfinished + "; " + reason, err
	}
	return cmp.Or(reason, unfinished), err
}

func (e *Engine) inspectStep(ctx context.Context, stage spec.Stage, step spec.Step) (changes []Change, err error) {
	if !step.Applies() {
		env, _ := e.env(stage.Name, silent)
		work, _, err := e.due(ctx, stage.Name, step, env)
		for _, one := range work {
			changes = append(changes, Change{Verb: "run", Subject: e.Redactor.Redact(one)})
		}
		return changes, err
	}
	d, err := e.desireOf(ctx, stage, step, false)
	var diff *difference
	if err == nil {
		diff, err = e.compare(ctx, d, false)
	}
	if len(d.use.unknown) > 0 {
		// With stand-in text for the outputs, the step may not even render.
		changes = append(changes, Change{Verb: "build", Subject: step.Name, Note: "known after " + listOf(d.use.unknown)})
		if err != nil {
			return changes, nil
		}
	}
	if err != nil {
		return nil, err
	}
	return append(changes, e.describe(diff)...), nil
}

func (e *Engine) describe(diff *difference) (changes []Change) {
	drift := diff.digest == diff.before.Digest && !diff.releases()
	if diff.releases() {
		change := Change{Verb: string(diff.decision.Action), Subject: "release " + diff.store.Namespace + "/" + diff.store.Name, Note: "chart " + diff.release.Version()}
		if latest := diff.store.History.Latest(); latest.Number > 0 && !latest.Deployed() {
			change.Note = fmt.Sprintf("revision %d is %s", latest.Number, latest.Status)
		}
		changes = append(changes, change)
	}
	for _, change := range diff.changes {
		if change.Verb == manifests.Update {
			e.Redactor.AddObject(change.Live, diff.stage.Own, e.Config.Stages[diff.stage.Name].Patches)
		}
	}
	for _, change := range diff.changes {
		if change.Verb == manifests.Keep {
			continue
		}
		described := Change{Verb: string(change.Verb), Subject: change.String(), Drift: drift}
		if change.Restarts() {
			described.Verb = "restart"
		}
		if change.Verb == manifests.Update {
			described.Diff = e.Redactor.Diff(change.Live, change.Result, !diff.stage.Own)
		}
		if slices.ContainsFunc(diff.unserved, func(ref kube.Ref) bool { return ref == change.Ref }) {
			described.Note = "known after " + cmp.Or(listOf(e.awaitedNeeds(diff)), "its CRD is installed")
		}
		changes = append(changes, described)
	}
	for _, entry := range diff.prune {
		changes = append(changes, Change{Verb: string(manifests.Delete), Subject: entry.String()})
	}
	for _, hook := range slices.Concat(diff.hooksAt((*charts.Release).Before), diff.lostHooks, diff.hooksAt((*charts.Release).After)) {
		if hook.Ref().Is("Job", "Pod") {
			changes = append(changes, Change{Verb: "run", Subject: hook.Ref().String(), Note: "hook", Drift: drift})
		}
	}
	return changes
}

// awaitedNeeds lists the step's needs that are not installed yet.
func (e *Engine) awaitedNeeds(diff *difference) []string {
	needs := slices.Concat(diff.stage.Needs, diff.step.Needs)
	return slices.DeleteFunc(needs, func(name string) bool { return e.records.get(name).Installed })
}

// BeforeCluster reports on stages whose cluster does not exist yet.
func BeforeCluster(names []string) (reports []Report) {
	for _, name := range names {
		reports = append(reports, Report{Stage: name, Health: NotInstalled, Changes: []Change{{Verb: "install", Subject: name, Note: "known after kubernetes"}}})
	}
	return reports
}

// Installed reports whether one of the config's stages has applied an object.
func (e *Engine) Installed(ref kube.Ref) bool {
	return e.graph.Has(e.records.ownerOf(sameObject(ref), "", ""))
}

// Orphans reports the installed stages that the config no longer has.
func (e *Engine) Orphans() (reports []Report) {
	for _, name := range e.records.names() {
		if !e.graph.Has(name) && e.records.get(name).present() {
			reason := "is installed but no longer in the config, and is left running: stackctl down " + name + " removes it"
			reports = append(reports, Report{Stage: name, Health: Orphaned, Reason: reason, Changes: []Change{}})
		}
	}
	return reports
}
