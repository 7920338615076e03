package manifests

import (
	"context"
	"errors"
	"slices"

	"github.com/hashicorp/go-multierror"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/wait"
)

// Set is what one step wants. Its objects have been placed.
type Set struct {
	Basis
	Objects []Object
	// Released, if not nil, holds a Helm release's earlier objects. All but CRDs are then
	// written as Helm writes them, by a three-way patch, so that Helm can take turns with us.
	Released map[kube.Key]Object
}

// Compare finds each object's change, confirming every update by a server-side dry run. It writes nothing.
func Compare(ctx context.Context, client *kube.Client, set *Set) ([]*Change, error) {
	objects := LastOfEach(set.Objects)
	entries, err := Describe(objects)
	if err != nil {
		return nil, err
	}
	known := set.Known.ByKey()
	var changes, definitions, others []*Change
	for i, entry := range entries {
		change := &Change{Entry: entry, Wanted: objects[i], set: set, known: known[entry.Key()]}
		changes = append(changes, change)
		if entry.Defines != nil {
			definitions = append(definitions, change)
		} else {
			others = append(others, change)
		}
	}
	problems := compareAll(ctx, client, definitions)
	for _, change := range others {
		change.redefined = slices.ContainsFunc(definitions, func(crd *Change) bool {
			return crd.Verb != Keep && crd.Defines.Covers(change.Ref)
		})
	}
	problems = multierror.Append(problems, compareAll(ctx, client, others))
	switch {
	case ctx.Err() == nil:
		return changes, problems.ErrorOrNil()
	case problems.Len() > 0:
		// The others only repeat that the run was stopped.
		return nil, problems.Errors[0]
	}
	return nil, context.Cause(ctx)
}

func compareAll(ctx context.Context, client *kube.Client, changes []*Change) *multierror.Error {
	var comparing multierror.Group
	for _, change := range changes {
		comparing.Go(func() error { return change.wrap(change.compare(ctx, client)) })
	}
	return comparing.Wait()
}

// compare settles what it can from the watches alone.
func (c *Change) compare(ctx context.Context, client *kube.Client) error {
	body, err := c.Wanted.MarshalJSON()
	if err != nil {
		return err
	}
	c.Verb, c.write = Create, kube.Write{Ref: c.Ref, Body: body}
	// Applying a bare namespace would leave no sign of who made it.
	if c.serverSide() && !c.Is("Namespace") {
		c.write.Patch = types.ApplyPatchType
	}
	cached, err := client.View().Object(ctx, c.Ref)
	if kube.WebhookDown(err) {
		c.redefined = true
		return c.compareLive(ctx, client)
	} else if err != nil {
		return err
	}
	job, isJob := cached.(*batchv1.Job)
	failed := isJob && wait.JobStatus(job).State == wait.Failed
	c.spent = failed || c.set.Renew && cached != nil && Workload(c.Ref)
	switch {
	case !c.spent && c.known.Hash == c.Hash && c.known.Untouched(cached):
		c.Verb, c.UID, c.Generation, c.Seen = Keep, c.known.UID, c.known.Generation, c.known.Seen
		c.Effective = c.known.Effective
	case cached != nil:
		return c.compareLive(ctx, client)
	}
	return nil
}

// compareLive tries again if someone else writes between its read and its dry run: that would look like a difference.
func (c *Change) compareLive(ctx context.Context, client *kube.Client) error {
	const attempts = 3
	start := *c
	for range attempts {
		*c = start
		if err := c.readAndDecide(ctx, client); err != nil || !c.overtaken() {
			return err
		}
	}
	return nil
}

func (c *Change) overtaken() bool {
	if c.Verb != Update {
		return false
	}
	version := c.Result.GetResourceVersion()
	return version != "" && version != c.Live.GetResourceVersion()
}

func (c *Change) readAndDecide(ctx context.Context, client *kube.Client) error {
	live, err := client.Get(kube.Probing(ctx), c.Ref)
	if kube.Absent(err) || kube.WebhookDown(err) {
		// One that cannot be read until its webhook is back is compared again when it is written.
		return nil
	} else if err != nil {
		return err
	}
	standing, rival := c.standingOf(live)
	facts := Facts{
		Ref: c.Ref, Standing: standing, Ending: live.GetDeletionTimestamp() != nil, Spent: c.spent,
		Data: IsData(c.Ref, live), Adopt: c.set.Adopt || c.set.Inherit && standing == Foreign, Renew: c.set.Renew,
	}
	c.saw(live)
	if c.known.UID == c.UID {
		c.Effective = c.known.Effective
	}
	tried := trial{result: live}
	if !facts.Ending && !facts.Spent {
		tried = c.try(ctx, client, live, standing)
	}
	facts.Immutable, facts.OnlyAdds = immutable(tried.err), tried.onlyAdds
	facts.Differs = tried.err != nil || tried.onTrust || !same(tried.result, live)

	verb, refusal := Decide(facts)
	switch {
	case errors.Is(refusal, ErrNotOurs):
		return NotOurs(live, rival)
	case refusal != nil:
		return Refuse("an immutable field differs; %w: %w", refusal, tried.err)
	case tried.err != nil && verb != Recreate:
		return tried.err
	}
	c.Verb = verb
	if verb != Keep && !facts.OnlyAdds {
		c.Rival = rival
	}
	if verb == Update {
		c.noteUpdate(live, tried)
	}
	if verb == Recreate && !facts.Ending && Workload(c.Ref) {
		return c.checkReplacement(ctx, client, live)
	}
	return nil
}

// standingOf also returns the stage that contests the object.
func (c *Change) standingOf(live Object) (standing Standing, rival string) {
	ours := husk(live) || Entry{Applied: wait.Applied{Ref: c.Ref}, Release: c.Release}.Owns(live)
	ours = ours || c.known.Name != "" && c.known.Owns(live)
	for _, holder := range c.set.holdersOf(c.Entry) {
		if holder.Owns(live) && !holder.Agrees {
			return Contested, holder.Stage
		}
		ours = ours || holder.Owns(live)
	}
	if ours {
		return Ours, ""
	}
	return Foreign, ""
}

func (c *Change) noteUpdate(live Object, tried trial) {
	c.write, c.Live, c.Result = tried.write, live, tried.result
	if c.Custom() {
		c.Complaint = wait.Complaint(live)
		if !alike(c.Result.Object["spec"], live.Object["spec"]) {
			c.Effective = live.GetGeneration() + 1
		}
	}
}
