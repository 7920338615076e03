package manifests

import (
	"context"
	"encoding/json"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/stackctl/stackctl/kube"
)

// trial is a write that turns the live object into the wanted one, and what the server would make of it.
type trial struct {
	write  kube.Write
	result Object
	err    error
	// onTrust says that no dry run could confirm it, and onlyAdds that it changes no value that is there.
	onTrust, onlyAdds bool
}

// serverSide reports whether the object is written by server-side apply, which refuses a repeated key in most lists.
func (c *Change) serverSide() bool {
	return c.Defines != nil || c.set.Released == nil && !repeatsMergeKey(c.Wanted)
}

func (c *Change) try(ctx context.Context, client *kube.Client, live Object, standing Standing) trial {
	if c.Is("Namespace") && standing != Ours {
		return c.tryAsGuest(ctx, client, live)
	}
	// What a controller filled in after a killed run's write must not be undone by writing again.
	written := c.known.Hash == c.Hash || c.known.Next == c.Hash && !c.known.Untouched(live)
	wanted, err := yield(ctx, client, c.Wanted, live, !written)
	if err != nil {
		return trial{err: err}
	}
	write, err := c.plainWrite(wanted, live)
	if err == nil {
		c.staleVersions, err = droppedVersions(c.Wanted, live)
	}
	if err != nil {
		return trial{err: err}
	}
	if len(c.staleVersions) > 0 {
		return trial{write: write, result: wanted, onTrust: true}
	}
	tried := dryRun(ctx, client, write, live)
	if c.Defines == nil {
		tried = c.tryRewrite(ctx, client, wanted, live, tried)
	}
	if kube.WebhookDown(tried.err) || c.redefined && tried.err != nil {
		return trial{write: write, result: wanted, onTrust: true}
	}
	tried.onTrust = c.redefined && !empty(tried.write)
	return tried
}

func (c *Change) plainWrite(wanted, live Object) (kube.Write, error) {
	if c.serverSide() {
		body, err := wanted.MarshalJSON()
		return kube.Write{Ref: c.Ref, Patch: types.ApplyPatchType, Body: body}, err
	}
	earlier := wanted
	if released := c.set.Released[c.Key()]; released != nil {
		earlier = released.DeepCopy()
		normalise(earlier)
		earlier.SetAPIVersion(c.APIVersion)
	}
	return threeWay(earlier, wanted, live)
}

// tryRewrite replaces a plain write that would leave behind a field that is no longer wanted,
// or that the server refuses because of one, such as a default that does not fit the new value.
func (c *Change) tryRewrite(ctx context.Context, client *kube.Client, wanted, live Object, plain trial) trial {
	// A three-way patch already drops what the release had.
	released := c.set.Released[c.Key()] != nil
	base := live.DeepCopy()
	switch {
	case apierrors.IsInvalid(plain.err):
		dropFormerFields(base, live, wanted)
		dropRefusedFields(base, wanted, plain.err)
	case plain.err == nil && !released && dropFormerFields(plain.result.DeepCopy(), live, wanted):
		dropFormerFields(base, live, wanted)
	default:
		return plain
	}
	write, err := rewrite(live, base, wanted)
	if err != nil {
		return plain
	}
	rewritten := dryRun(ctx, client, write, live)
	// An adoption that changes nothing keeps the plain write, which leaves our mark.
	if rewritten.err != nil || plain.err == nil && same(rewritten.result, plain.result) {
		return plain
	}
	return rewritten
}

// tryAsGuest gives someone else's namespace the wanted labels and annotations, and leaves it theirs.
// So it gets no marks of a release, which would outlive the release and keep every other from using it.
func (c *Change) tryAsGuest(ctx context.Context, client *kube.Client, live Object) trial {
	metadata := metav1.ObjectMeta{Labels: c.Wanted.GetLabels(), Annotations: c.Wanted.GetAnnotations()}
	if c.Release != "" {
		delete(metadata.Labels, managedByLabel)
		delete(metadata.Annotations, nameAnnotation)
		delete(metadata.Annotations, namespaceAnnotation)
	}
	body, err := json.Marshal(map[string]metav1.ObjectMeta{"metadata": metadata})
	if err != nil {
		return trial{err: err}
	}
	write := kube.Write{Ref: c.Ref, Patch: types.MergePatchType, Body: body, Manager: kube.GuestManager}
	tried := dryRun(ctx, client, write, live)
	tried.onlyAdds = agree(metadata.Labels, live.GetLabels()) && agree(metadata.Annotations, live.GetAnnotations())
	return tried
}

func agree(wanted, live map[string]string) bool {
	for key, value := range wanted {
		if theirs, found := live[key]; found && theirs != value {
			return false
		}
	}
	return true
}

func empty(write kube.Write) bool { return string(write.Body) == "{}" }

func dryRun(ctx context.Context, client *kube.Client, write kube.Write, live Object) trial {
	if empty(write) {
		return trial{write: write, result: live}
	}
	result, err := client.DryRun(ctx, write)
	return trial{write: write, result: result, err: err}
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
