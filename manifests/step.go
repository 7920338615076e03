package manifests

import (
	"context"
	"slices"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/wait"
)

// Step is one wanted state of a set of objects: plain manifests, or a Helm release.
type Step interface {
	// Digest identifies that state. It may be empty until the step is rendered.
	Digest() string
	// Stored reports whether the step's own history has that state as its finished, latest one.
	Stored() bool
	// Render returns the objects. Only the first call does the work.
	Render(ctx context.Context) (Content, error)
	// Plan compares the step with the cluster. It writes nothing.
	Plan(ctx context.Context, basis Basis) (Plan, error)
}

// Plan is the way from the cluster's state to a step's.
type Plan interface {
	Difference() *Difference
	// Apply makes the changes that wait for no pod of the step, and returns what makes the rest.
	Apply(ctx context.Context, writer Writer) (Finish, error)
	// Abandon notes in the step's history that Apply or its Finish has failed.
	Abandon(ctx context.Context, reason string) error
}

// Finish sees through what Apply has begun.
type Finish func(context.Context, Writer) error

// Content is a rendered step.
type Content struct {
	// Objects are kept in step. Hooks are run when a release is installed or upgraded.
	Objects, Hooks []Object
	// Version is the wanted one, and Installed the one in the step's history. Either may be empty.
	Version, Installed string
	// Values are a chart's. Earlier are the revisions that it replaces, each with its objects and values.
	Values  config.Values
	Earlier []Content
}

// Mark names a state in a step's history.
type Mark struct {
	Digest string `json:"digest"`
	// Revision is a release's.
	Revision int `json:"revision,omitempty"`
}

// Basis is what a step is compared with, beside the cluster.
type Basis struct {
	// Known is all that the step's stage has applied or keeps, and Before the step's own inventory.
	Known, Before Inventory
	// Holders, if set, returns the other stages that list a wanted object.
	Holders func(wanted Entry) []Holder
	// Returnable are the states that must stay in the step's history.
	Returnable []Mark
	// Adopt takes over what is someone else's, and Inherit what of that is no other stage's.
	Adopt, Inherit bool
	// Renew recreates every workload, and any object without data that cannot be changed in place.
	Renew bool
	// Own says that the user wrote the objects, and should hear of their flaws.
	Own bool
}

// Holder is another stage's entry for an object.
type Holder struct {
	Entry
	Stage string
	// Agrees says that the stage no longer wants the object, or wants the same.
	Agrees bool
}

func (b Basis) holdersOf(wanted Entry) []Holder {
	if b.Holders == nil {
		return nil
	}
	return b.Holders(wanted)
}

// Difference is how the cluster differs from a step.
type Difference struct {
	Changes []*Change
	// Hooks are what a release's hooks may leave behind, and Runs the hooks that are due.
	Hooks Inventory
	Runs  []kube.Ref
	// Revision, if set, describes the revision that a release gets.
	Revision *Revision
	// Former lists what the earlier revisions of a release held.
	Former Inventory
	// Unserved are objects whose CRD the cluster lacks.
	Unserved []kube.Ref
	// From is the last finished state in the step's history, if that is known, and To the wanted one.
	From, To Mark
}

// Revision describes a release's next revision.
type Revision struct{ Verb, Subject, Note string }

// Writes reports whether anything would be written or run.
func (d *Difference) Writes() bool {
	return d.Revision != nil || len(d.Runs) > 0 ||
		slices.ContainsFunc(d.Changes, func(change *Change) bool { return change.Verb != Keep })
}

// Inventory lists what the step owns once the difference is gone.
func (d *Difference) Inventory() (inventory Inventory) {
	for _, change := range d.Changes {
		inventory = append(inventory, change.Entry)
	}
	return inventory.With(d.Hooks)
}

// Write makes the changes, and calls begin between the definitions and the rest. What must pass through one of the
// step's own webhooks is left to the Finish. probes are objects that a fail-open one of those must deny.
func (d *Difference) Write(
	ctx context.Context, writer Writer, namespace string, probes []Object, begin func() error,
) (Finish, error) {
	sorted, err := phasesOf(d.Changes)
	if err != nil {
		return nil, err
	}
	if !d.Inventory().Has(kube.Core("Namespace", "", namespace)) {
		if err := writer.Cluster.EnsureNamespace(ctx, namespace); err != nil {
			return nil, err
		}
	}
	if err := writer.apply(ctx, sorted.definitions); err != nil {
		return nil, err
	}
	if err := begin(); err != nil {
		return nil, err
	}
	if writer.MakeWay != nil {
		if err := writer.MakeWay(ctx, writer); err != nil {
			return nil, err
		}
	}
	return func(ctx context.Context, writer Writer) error {
		var gates []wait.Gate
		for _, guard := range sorted.guards {
			gates = append(gates, wait.Derive(guard.Applied, probes)...)
		}
		if err := writer.Await(ctx, gates); err != nil {
			return err
		}
		return writer.apply(ctx, sorted.guarded)
	}, writer.apply(ctx, sorted.main)
}
