package deploy

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/types"

	"github.com/stackctl/stackctl/internal/cluster"
	"github.com/stackctl/stackctl/manifests"
)

// spareData gives the data behind doomed owners to its namespace, or the garbage collector would take it with them.
// Merely detaching it is not enough: a controller adopts it again, and only another owner outweighs that.
func (e *Engine) spareData(ctx context.Context, doomed manifests.Inventory) (manifests.Inventory, error) {
	data, err := e.dataBehind(ctx, doomed)
	if err != nil {
		return nil, err
	}
	for _, entry := range data {
		namespace, err := e.client.Get(ctx, cluster.Core("Namespace", "", entry.Namespace))
		if err == nil {
			err = e.setOwners(ctx, entry.Ref, fmt.Sprintf(`[{"apiVersion":"v1","kind":"Namespace","name":%q,"uid":%q}]`, entry.Namespace, namespace.GetUID()))
		}
		if err != nil && !cluster.Absent(err) {
			return nil, err
		}
	}
	return data, nil
}

// releaseClaims frees spared claims once their old owners are gone, so that a StatefulSet's retention policy works again.
// Secrets stay with the namespace, since an operator may still be at work on them.
func (e *Engine) releaseClaims(ctx context.Context, spared manifests.Inventory) error {
	for _, entry := range spared {
		if !entry.Is("PersistentVolumeClaim") {
			continue
		}
		if err := e.setOwners(ctx, entry.Ref, "null"); err != nil && !cluster.Absent(err) {
			return err
		}
	}
	return nil
}

func (e *Engine) setOwners(ctx context.Context, ref cluster.Ref, owners string) error {
	body := []byte(`{"metadata":{"ownerReferences":` + owners + `}}`)
	_, err := e.client.Send(ctx, cluster.Write{Ref: ref, Patch: types.MergePatchType, Body: body, Manager: cluster.FieldManager + "-keeper"})
	return err
}
