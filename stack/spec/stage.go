// Package spec is the vocabulary in which stages are declared. It does no work itself.
package spec

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/source"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/wait"
)

// Stage is what a user names.
type Stage struct {
	Name    string
	Summary string
	// Needs are ready before the first step runs.
	Needs []string
	// Uses are what this stage's pods wait for by themselves. They may be mutual.
	Uses []string
	// Timeout bounds the time the stage spends on its own work. Zero means the default.
	Timeout time.Duration
	// Estimate is roughly how long the stage takes on a real node; it only orders work.
	Estimate time.Duration
	// OnNodes marks a stage that runs before any cluster exists. It has only actions.
	OnNodes bool
	// Own marks a stage that the user declared.
	Own bool
	// RestsOn holds, by config key, the choices that the stage's data is bound to. Changing one needs consent.
	RestsOn map[string]string
	// KeySecrets are filled by Jobs or controllers and cannot be made again: they are exported and never emptied.
	KeySecrets []kube.Ref
	// Makes lists the data that its programs create with no owner reference, which down --delete-data deletes.
	Makes []kube.Ref
	// Manages are the stages whose APIs its controllers call before they let an object go. A removal takes them later.
	Manages []string
	// Remains tells what of its data down --delete-data cannot reach, and how to remove that.
	Remains string
	Steps   []Step
}

// Step is one part of a stage: exactly one of Chart, Manifests and Action.
// Steps are applied in order, and the stage is ready when the gates of all have passed.
type Step struct {
	// Name is unique in the stage, and stable: the cluster's records use it.
	Name string
	// Needs are ready before this step runs. They do not hold back earlier steps.
	Needs []string
	// AfterReady holds this step until the hooks and gates of the earlier steps have passed.
	AfterReady bool
	// Lock names a resource that one step at a time may use. It is held until After has run.
	Lock string

	Chart     *Chart
	Manifests *Manifests
	Action    *Action

	// Patches are applied to what Chart or Manifests renders, hooks included.
	Patches []config.Patch
	// Wait adds gates to those derived from the applied objects.
	Wait []wait.Target
	// Probes are invalid objects that this step's fail-open webhooks must deny: the proof that they answer.
	Probes []*unstructured.Unstructured

	// Version is shown by status and checked against the installed one. A chart's default is its own version.
	Version string
	// Installed reads the running version, or "", of a step that another tool may have installed or upgraded.
	Installed func(ctx context.Context, env *Env) (string, error)
	// CheckUpgrade refuses an unsupported change from the installed Version. Any other downgrade needs consent.
	// A step that has it is never rolled back to another version.
	CheckUpgrade func(from string) error
	// CheckChange refuses an update of a live object before any write, also in a plan, a takeover or a rollback.
	CheckChange func(live, wanted *unstructured.Unstructured, allowDowngrade bool) error
	// Before runs only when the step is about to change something.
	Before Func
	// After undoes Before once the step's gates have passed or failed, or on the next run after a kill.
	After Func
}

// Applies reports whether the step applies objects.
func (s Step) Applies() bool { return s.Chart != nil || s.Manifests != nil }

// Namespace is where the step's objects go unless they name another. An action has none.
func (s Step) Namespace() string {
	switch {
	case s.Chart != nil:
		return s.Chart.Namespace
	case s.Manifests != nil:
		return s.Manifests.Namespace
	}
	return ""
}

// Func is work done with a live cluster.
type Func func(ctx context.Context, env *Env) error

// Chart is a Helm release.
type Chart struct {
	Release   string
	Namespace string

	// Source and Dir locate a pinned chart, and Location a user's.
	Source   source.ID
	Dir      string
	Location *config.Chart

	// Values builds the values. It runs on every command, also offline, so it must be quick and repeatable.
	Values func(ctx context.Context, env *Env) (config.Values, error)
	// Overrides are the user's values, merged over Values.
	Overrides config.Values
	// APIVersions are the custom APIs that a pinned chart is told exist. A pinned chart never sees
	// the cluster (no lookup), so its output does not depend on which CRDs arrived first.
	APIVersions []string
	// SelfOrderedHooks says that the hook Jobs wait for each other by themselves, so they run side
	// by side, and that pods look for them, so they must stay.
	SelfOrderedHooks bool
	// MigrationJobs change a database schema: a rollback across a change of their image is refused.
	MigrationJobs []string
}

// Manifests are objects applied server-side.
type Manifests struct {
	// Namespace is created, and given to namespaced objects that name none.
	Namespace string
	// Build returns the objects. It runs on every command, also offline, and must be repeatable.
	Build func(ctx context.Context, env *Env) ([]*unstructured.Unstructured, error)
	// Inputs, if set, lists all that Build depends on beside the stackctl binary and its pinned
	// sources. It lets an unchanged run skip a slow Build.
	Inputs func(env *Env) []string
}

// Action is idempotent work that is not an object: an API call, SQL, a command on a node.
// It has either Inputs or Pending.
type Action struct {
	// Summary completes "would …" in a plan.
	Summary string
	// Inputs lists what Run depends on. An up skips Run while they are as last time; upgrade and reinstall never do.
	Inputs func(env *Env) []string
	// Pending looks, without writing, and describes each change that Run would make.
	Pending func(ctx context.Context, env *Env) ([]string, error)
	// Prefetch starts in the background at the start of a run that will call Run. Its error is ignored.
	Prefetch Func
	Run      Func
	// Undo reverses Run on a node. Only down --reset-nodes calls it.
	Undo Func
}
