package stack

import (
	"cmp"
	"slices"

	"github.com/stackctl/stackctl/internal/state"
	"github.com/stackctl/stackctl/manifests"
)

// Health is a stage's state in one word.
type Health string

// The states of a stage.
const (
	Healthy      Health = "ready"
	Unhealthy    Health = "unready"
	NotInstalled Health = "not installed"
	// Orphaned is a stage that is installed but not in the config.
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
	// Verb is create, change, restart, recreate, delete, install, upgrade, rename, build or run.
	Verb    string `json:"verb"`
	Subject string `json:"subject"`
	Note    string `json:"note,omitempty"`
	// Diff shows the changed lines, with secrets masked.
	Diff string `json:"diff,omitempty"`
	// Drift says that the cluster has changed, not the config.
	Drift bool `json:"drift,omitempty"`
}

func (p *objectPlan) changes() (changes []Change) {
	difference, step := p.Difference(), p.step
	drift := difference.To.Digest == p.before.Digest && difference.Revision == nil
	if revision := difference.Revision; revision != nil {
		changes = append(changes, Change{Verb: revision.Verb, Subject: revision.Subject, Note: revision.Note})
	}
	for _, change := range difference.Changes {
		if change.Verb == manifests.Update {
			step.learnSecrets(change.Live)
		}
	}
	for _, change := range difference.Changes {
		if change.Verb == manifests.Keep {
			continue
		}
		described := Change{Verb: string(change.Verb), Subject: change.String(), Drift: drift}
		if change.Restarts() {
			described.Verb = "restart"
		}
		if change.Verb == manifests.Update {
			described.Diff = step.session.Redactor.Diff(change.Live, change.Result, !step.stage.Own)
		}
		if slices.Contains(difference.Unserved, change.Ref) {
			described.Note = "known after " + cmp.Or(listOf(step.missingNeeds()), "its CRD is installed")
		}
		changes = append(changes, described)
	}
	for _, hook := range difference.Runs {
		if hook.Is("Job", "Pod") {
			changes = append(changes, Change{Verb: "run", Subject: hook.String(), Note: "hook", Drift: drift})
		}
	}
	return changes
}

func (o *objectStep) missingNeeds() []string {
	return slices.DeleteFunc(slices.Concat(o.stage.Needs, o.Needs), func(name string) bool {
		return o.session.records.Get(name).Phase.Installed()
	})
}

// masked returns the report as it may be shown.
func (s *Stack) masked(report Report) Report {
	report.Reason, report.Error = s.Redactor.Redact(report.Reason), s.Redactor.Redact(report.Error)
	report.Changes = append([]Change{}, report.Changes...)
	for i, change := range report.Changes {
		report.Changes[i].Subject = s.Redactor.Redact(change.Subject)
	}
	return report
}

// BeforeCluster reports on stages whose cluster does not exist yet.
func BeforeCluster(names []string) (reports []Report) {
	for _, name := range names {
		install := Change{Verb: "install", Subject: name, Note: "known after kubernetes"}
		reports = append(reports, Report{Stage: name, Health: NotInstalled, Changes: []Change{install}})
	}
	return reports
}

// Orphans reports the installed stages that the config does not have.
func (s *Session) Orphans() (reports []Report) {
	for _, record := range s.records.All() {
		if !s.graph.Has(record.Name) && record.Phase.Present() {
			reports = append(reports, orphanReport(record))
		}
	}
	return reports
}

func orphanReport(record state.Stage) Report {
	reason := "is installed but no longer in the config, and is left running: stackctl down " + record.Name + " removes it"
	if !record.Phase.Present() {
		reason = "is not in the config, and keeps its data: stackctl down " + record.Name + " --delete-data deletes that"
	}
	return Report{Stage: record.Name, Health: Orphaned, Reason: reason, Changes: []Change{}}
}
