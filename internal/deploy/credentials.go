package deploy

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stages"
)

const orcGroup = "openstack.k-orc.cloud"

// checkCredentials refuses to delete a Secret that ORC would hold for an object that outlasts the Secret's stage.
func (e *Engine) checkCredentials(ctx context.Context, removal *Removal, doomed map[string]manifests.Inventory) error {
	for _, stage := range removal.Stages {
		guarded, err := manifests.Existing(ctx, e.client, doomed[stage], func(entry manifests.Entry, live metav1.Object) bool {
			return entry.Is("Secret") && len(finalizersOf(live, orcGroup)) > 0
		})
		if err != nil {
			return err
		}
		for _, secret := range guarded {
			users, err := e.orcObjectsUsing(ctx, secret.Ref)
			if err != nil {
				return err
			}
			inTime := removal.doomedNoLaterThan(stage, doomed)
			for _, user := range users {
				if !e.goesWith(ctx, user.Ref, inTime, map[kube.Ref]bool{}) {
					return fmt.Errorf("%s cannot be removed while ORC's %s has its credentials there: delete that first",
						secret.Ref, user.Ref)
				}
			}
		}
	}
	return nil
}

// doomedNoLaterThan leaves out the stages whose removal waits for that of the given one.
func (r *Removal) doomedNoLaterThan(stage string, doomed map[string]manifests.Inventory) (all manifests.Inventory) {
	for other, entries := range doomed {
		if other == stage || !r.graph.Reach(stages.Stage.Edges, other)[stage] {
			all = append(all, entries...)
		}
	}
	return all
}

func (e *Engine) orcObjectsUsing(ctx context.Context, secret kube.Ref) (users manifests.Inventory, err error) {
	var definitions manifests.Inventory
	for _, name := range e.records.names() {
		definitions = append(definitions, e.records.get(name).owned()...)
	}
	objects, err := e.instancesOf(ctx, slices.DeleteFunc(definitions, func(entry manifests.Entry) bool {
		return entry.Defines == nil || entry.Defines.Group != orcGroup
	}))
	for _, object := range objects {
		if object.Namespace != secret.Namespace {
			continue
		}
		live, err := e.client.View().Whole(ctx, object.Ref)
		if err != nil {
			return nil, err
		}
		if live == nil {
			continue
		}
		if name, _, _ := unstructured.NestedString(live.Object, "spec", "cloudCredentialsRef", "secretName"); name == secret.Name {
			users = append(users, object)
		}
	}
	return users, err
}

// goesWith reports whether an object, or one of its owners, is doomed or going already. What cannot be read is taken to go.
func (e *Engine) goesWith(ctx context.Context, ref kube.Ref, doomed manifests.Inventory, seen map[kube.Ref]bool) bool {
	live, _ := e.client.View().Object(ctx, ref)
	if live == nil || live.GetDeletionTimestamp() != nil || holds(doomed, live.GetUID()) {
		return true
	}
	seen[ref] = true
	return slices.ContainsFunc(live.GetOwnerReferences(), func(reference metav1.OwnerReference) bool {
		owner := kube.Ref{APIVersion: reference.APIVersion, Kind: reference.Kind, Namespace: ref.Namespace, Name: reference.Name}
		return !seen[owner] && e.goesWith(ctx, owner, doomed, seen)
	})
}
