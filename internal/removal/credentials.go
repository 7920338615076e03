package removal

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

// CheckCredentials refuses to delete a Secret that ORC would hold for an object that outlasts the Secret's stage.
// doomed is by stage, and graph is the removal's.
func (r Remover) CheckCredentials(
	ctx context.Context, graph *stages.Graph, doomed map[string]manifests.Inventory,
) error {
	users, err := r.orcObjects(ctx)
	if err != nil {
		return err
	}
	for _, stage := range graph.Stages() {
		for _, secret := range doomed[stage.Name].OfKind("Secret") {
			for _, user := range users[secret.Ref] {
				if !r.goesWith(ctx, user, doomedNoLaterThan(stage.Name, graph, doomed), map[kube.Ref]bool{}) {
					return fmt.Errorf("%s cannot be removed while ORC's %s has its credentials there: delete that first",
						secret.Ref, user)
				}
			}
		}
	}
	return nil
}

// doomedNoLaterThan leaves out the stages whose removal waits for that of the given one.
func doomedNoLaterThan(
	stage string, graph *stages.Graph, doomed map[string]manifests.Inventory,
) (all manifests.Inventory) {
	for other, entries := range doomed {
		if other == stage || !graph.Reach(stages.Stage.Edges, other)[stage] {
			all = append(all, entries...)
		}
	}
	return all
}

// orcObjects lists ORC's objects by the Secret that it guards for them.
func (r Remover) orcObjects(ctx context.Context) (map[kube.Ref][]kube.Ref, error) {
	var definitions manifests.Inventory
	for _, record := range r.Records.All() {
		definitions = append(definitions, record.Listed().Where(func(entry manifests.Entry) bool {
			return entry.Defines != nil && entry.Defines.Group == orcGroup
		})...)
	}
	objects, err := r.instancesOf(ctx, definitions)
	if err != nil {
		return nil, err
	}
	users := map[kube.Ref][]kube.Ref{}
	for _, object := range objects {
		live, err := r.Cluster.View().Whole(ctx, object.Ref)
		if err != nil {
			return nil, err
		}
		if live == nil {
			continue
		}
		name, _, _ := unstructured.NestedString(live.Object, "spec", "cloudCredentialsRef", "secretName")
		secret := kube.Core("Secret", object.Namespace, name)
		if guarded, _ := r.Cluster.View().Object(ctx, secret); guarded != nil && len(finalizersOf(guarded, orcGroup)) > 0 {
			users[secret] = append(users[secret], object.Ref)
		}
	}
	return users, nil
}

// goesWith reports whether an object, or one of its owners, is doomed or going already.
// What cannot be read is taken to go.
func (r Remover) goesWith(ctx context.Context, ref kube.Ref, doomed manifests.Inventory, seen map[kube.Ref]bool) bool {
	live, _ := r.Cluster.View().Object(ctx, ref)
	if live == nil || live.GetDeletionTimestamp() != nil || doomed.Lists(live) {
		return true
	}
	seen[ref] = true
	return slices.ContainsFunc(live.GetOwnerReferences(), func(reference metav1.OwnerReference) bool {
		owner := kube.Ref{
			APIVersion: reference.APIVersion, Kind: reference.Kind, Namespace: ref.Namespace, Name: reference.Name,
		}
		return !seen[owner] && r.goesWith(ctx, owner, doomed, seen)
	})
}
