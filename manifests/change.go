package manifests

import (
	"context"
	"fmt"
	"reflect"

	"github.com/hashicorp/go-multierror"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/kube"
)

// Change is one object's difference from the cluster.
type Change struct {
	Entry
	Verb Verb
	// Wanted is the object as rendered. Live and Result, set on an Update, are it before and after.
	Wanted, Live, Result Object
	// Rival is the stage that must let go of the object for this change.
	Rival string

	set *Set
	// known is the object's entry from the last run, if it has one.
	known Entry
	// spent marks a failed Job, or a workload that is to be renewed.
	spent bool
	// redefined says that its CRD is about to change, so that a dry run against the old one proves nothing.
	redefined bool
	write     kube.Write
	// staleVersions must leave a CRD's storedVersions before the write.
	staleVersions []string
}

// Restarts reports whether the change replaces running pods.
func (c *Change) Restarts() bool {
	template := func(object Object) any {
		value, _, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "template")
		return value
	}
	return c.Verb == Update && c.Is("Deployment", "StatefulSet", "DaemonSet") &&
		!reflect.DeepEqual(template(c.Live), template(c.Result))
}

func (c *Change) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", c.Ref, err)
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
			again := &Change{Entry: change.Entry, Wanted: change.Wanted, set: change.set, known: change.Entry}
			err := again.compareLive(ctx, client)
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
	converts := change.Defines != nil && change.Defines.Conversion != nil
	return change.Fresh && converts && live.GetUID() == change.UID && live.GetGeneration() == change.Generation+1
}
