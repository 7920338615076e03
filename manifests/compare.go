package manifests

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"sync"

	"github.com/hashicorp/go-multierror"
	batchv1 "k8s.io/api/batch/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/wait"
)

// Verb is what must happen to an object.
type Verb string

// The verbs.
const (
	Keep     Verb = "keep"
	Create   Verb = "create"
	Update   Verb = "change"
	Recreate Verb = "recreate"
	Delete   Verb = "delete"
)

// Change is one object's difference from the cluster.
type Change struct {
	Entry
	Verb Verb
	// Wanted is the object as rendered. Live and Result, set on an Update, are it before and after.
	Wanted, Live, Result Object

	set   *Set
	write kube.Write
	// staleVersions must leave a CRD's storedVersions before the write.
	staleVersions []string
}

// Restarts reports whether the change replaces running pods.
func (c *Change) Restarts() bool {
	template := func(object Object) any {
		value, _, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "template")
		return value
	}
	return c.Verb == Update && c.Is("Deployment", "StatefulSet", "DaemonSet") && !reflect.DeepEqual(template(c.Live), template(c.Result))
}

// Set is what one step wants. Its objects have been placed.
type Set struct {
	Objects []Object
	// Known is the step's inventory from the last run.
	Known Inventory
	// Released, if not nil, holds a Helm release's earlier objects. All but CRDs are then
	// written as Helm writes them, by a three-way patch, so that Helm can take turns with us.
	Released map[kube.Key]Object
	// Claim is asked about an object that exists but is not known, and may refuse to take it over.
	Claim func(live Object) error
	// Renew recreates every workload, and any object without data that cannot be changed in place.
	Renew bool
}

// Refusal is a change that must not be made, whatever else is applied first.
type Refusal struct{ error }

// Refuse returns a Refusal.
func Refuse(format string, args ...any) error { return Refusal{fmt.Errorf(format, args...)} }

// Compare finds each object's change, confirming every update by a server-side dry run. It writes nothing.
func Compare(ctx context.Context, client *kube.Client, set *Set) ([]*Change, error) {
	known := set.Known.ByKey()
	changes := make([]*Change, len(set.Objects))
	for i, object := range set.Objects {
		normalise(object)
		changes[i] = &Change{Entry: Entry{Applied: describe(object, set.Objects)}, Wanted: object, set: set}
	}
	// A dry run against the old CRD says nothing about an object written after the new one.
	var redefined sync.Map
	var problems *multierror.Error
	for _, definitions := range []bool{true, false} {
		var comparing multierror.Group
		for _, change := range changes {
			if (change.Defines != nil) == definitions {
				comparing.Go(func() error {
					_, unsure := redefined.Load(change.GVK().GroupKind())
					err := change.compare(ctx, client, known, unsure)
					if definitions && change.Verb != Keep {
						redefined.Store(schema.GroupKind{Group: change.Defines.Group, Kind: change.Defines.Kind}, true)
					}
					return change.wrap(err)
				})
			}
		}
		problems = multierror.Append(problems, comparing.Wait())
	}
	if ctx.Err() != nil {
		return nil, firstOf(problems, context.Cause(ctx))
	}
	return changes, problems.ErrorOrNil()
}

func firstOf(problems *multierror.Error, otherwise error) error {
	if problems.Len() > 0 {
		return problems.Errors[0]
	}
	return otherwise
}

func (c *Change) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", c.Ref, err)
}

func (c *Change) serverSide() bool { return c.set.Released == nil || c.Defines != nil }

func (c *Change) compare(ctx context.Context, client *kube.Client, known map[kube.Key]Entry, unsure bool) error {
	body, err := c.Wanted.MarshalJSON()
	if err != nil {
		return err
	}
	c.Hash, c.Verb, c.write = hash(body), Create, kube.Write{Ref: c.Ref, Body: body}
	if c.serverSide() {
		c.write.Patch = types.ApplyPatchType
	}
	cached, err := client.View().Object(ctx, c.Ref)
	if kube.WebhookDown(err) {
		return c.compareLive(ctx, client, known, true)
	}
	before := known[c.Key()]
	switch job, isJob := cached.(*batchv1.Job); {
	case err != nil:
		return err
	case isJob && before.Name != "" && wait.JobStatus(job).State == wait.Failed:
		c.Verb, c.UID = Recreate, job.UID
	case c.set.Renew && cached != nil && waveOf(c.Ref) == waveWorkloads && before.Name != "":
		c.Verb, c.UID = Recreate, cached.GetUID()
	case before.Hash == c.Hash && before.Untouched(cached):
		c.Verb, c.UID, c.Generation, c.Seen = Keep, before.UID, before.Generation, before.Seen
		c.Effective = before.Effective
	case cached != nil:
		return c.compareLive(ctx, client, known, unsure)
	}
	return nil
}

// compareLive reads the whole object. If unsure, it takes a difference on trust instead of making a dry run.
func (c *Change) compareLive(ctx context.Context, client *kube.Client, known map[kube.Key]Entry, unsure bool) error {
	// What someone else writes between the read and the dry run would look like a difference.
	const attempts = 3
	start := *c
	for range attempts {
		*c = start
		if err := c.readAndTry(ctx, client, known, unsure); err != nil || !c.overtaken() {
			return err
		}
	}
	return nil
}

func (c *Change) overtaken() bool {
	return c.Verb == Update && c.Result.GetResourceVersion() != "" && c.Result.GetResourceVersion() != c.Live.GetResourceVersion()
}

func (c *Change) readAndTry(ctx context.Context, client *kube.Client, known map[kube.Key]Entry, unsure bool) error {
	live, err := client.Get(kube.Probing(ctx), c.Ref)
	switch {
	case kube.Absent(err):
		return nil
	case kube.WebhookDown(err):
		// It cannot be read until its webhook is back, and is compared again when it is written.
		return nil
	case err != nil:
		return err
	case live.GetDeletionTimestamp() != nil:
		c.Verb, c.UID = Recreate, live.GetUID()
		return nil
	}
	before, owned := known[c.Key()]
	if !owned && c.set.Claim != nil {
		if err := c.set.Claim(live); err != nil {
			return err
		}
	}
	c.saw(live)
	if before.UID == c.UID {
		c.Effective = before.Effective
	}
	// What a controller filled in after a killed run's write must not be undone by writing again.
	written := before.Hash == c.Hash || before.Next == c.Hash && !before.Untouched(live)
	wanted, err := yield(ctx, client, c.Wanted, live, !written)
	if err != nil {
		return err
	}
	update, err := c.updateFor(wanted, live)
	if c.Verb = Keep; err != nil || string(update.Body) == "{}" {
		return err
	}
	if c.staleVersions, err = droppedVersions(c.Wanted, live); err != nil {
		return err
	}
	result := wanted
	if len(c.staleVersions) == 0 {
		switch result, err = client.DryRun(ctx, update); {
		case kube.WebhookDown(err) || unsure && err != nil:
			result = wanted
		case immutable(err) && (c.Is("Job") || c.set.Renew && !HoldsData(c.Ref) && !c.Custom() && !c.Is("Secret")):
			c.Verb = Recreate
			return nil
		case immutable(err):
			return Refuse("an immutable field differs; undo the change or, if the object holds no data, recreate it with stackctl reinstall: %w", err)
		case err != nil:
			return err
		case !unsure && reflect.DeepEqual(Essence(result), Essence(live)):
			return nil
		}
	}
	c.Verb, c.write, c.Live, c.Result = Update, update, live, result
	if c.Custom() {
		c.Complaint = wait.Complaint(live)
		if !alike(result.Object["spec"], live.Object["spec"]) {
			c.Effective = live.GetGeneration() + 1
		}
	}
	return nil
}

func immutable(err error) bool {
	if !apierrors.IsInvalid(err) {
		return false
	}
	for _, phrase := range []string{"immutable", "may not change", "cannot change", "updates to ", "pod updates may not"} {
		if strings.Contains(err.Error(), phrase) {
			return true
		}
	}
	return false
}

// Essence returns an object's fields without its status and what the server maintains.
func Essence(object Object) map[string]any {
	fields := map[string]any{}
	for name, value := range object.Object {
		if name != "status" && name != "metadata" {
			fields[name] = value
		}
	}
	kept := &unstructured.Unstructured{Object: fields}
	kept.SetName(object.GetName())
	kept.SetLabels(object.GetLabels())
	kept.SetAnnotations(object.GetAnnotations())
	kept.SetFinalizers(object.GetFinalizers())
	kept.SetOwnerReferences(object.GetOwnerReferences())
	return fields
}

// Settle renews the fingerprints of objects that controllers have touched since they were
// written, provided that they still match. The next run then need not look at them.
func Settle(ctx context.Context, client *kube.Client, changes []*Change) error {
	var settling multierror.Group
	for _, change := range changes {
		live, err := client.View().Object(ctx, change.Ref)
		if err != nil {
			return err
		}
		if live == nil || change.Untouched(live) {
			continue
		}
		if onlyBundleInjected(change, live) {
			change.saw(live)
			continue
		}
		settling.Go(func() error {
			again := &Change{Entry: change.Entry, Wanted: change.Wanted, set: change.set}
			err := again.compareLive(ctx, client, Inventory{change.Entry}.ByKey(), false)
			if err == nil && again.Verb == Keep {
				change.Entry = again.Entry
			}
			return change.wrap(err)
		})
	}
	return settling.Wait().ErrorOrNil()
}

// onlyBundleInjected spares a dry run of a large CRD whose one further generation is its CA bundle.
func onlyBundleInjected(change *Change, live metav1.Object) bool {
	return change.Fresh && change.Defines != nil && change.Defines.Conversion != nil && live.GetUID() == change.UID && live.GetGeneration() == change.Generation+1
}
