package deploy

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/types"

	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
)

// keeper manages the writes to objects that must not come to count as ours.
const keeper = kube.FieldManager + "-keeper"

// spareData detaches the data behind owners about to be deleted, or the garbage collector would take it with them.
func (e *Engine) spareData(ctx context.Context, doomed manifests.Inventory) (manifests.Inventory, error) {
	data, err := e.dataBehind(ctx, doomed)
	if err != nil {
		return nil, err
	}
	var writes []kube.Write
	for _, owner := range doomed {
		// Its controller would put the owner references straight back.
		if owner.Is("StatefulSet") && len(data) > 0 {
			writes = append(writes, kube.Write{Ref: owner.Ref, Body: []byte(`{"spec":{"persistentVolumeClaimRetentionPolicy":{"whenDeleted":"Retain"}}}`)})
		}
	}
	for _, entry := range data {
		owners, err := e.ownersForSpared(ctx, entry.Ref)
		if err != nil {
			return nil, err
		}
		writes = append(writes, kube.Write{Ref: entry.Ref, Body: []byte(`{"metadata":{"ownerReferences":` + owners + `}}`), Manager: keeper})
	}
	for _, write := range writes {
		write.Patch = types.MergePatchType
		if _, err := e.client.Send(ctx, write); err != nil && !kube.Absent(err) {
			return nil, err
		}
	}
	return data, nil
}

// ownersForSpared gives a Secret to its namespace: operators adopt their Secrets again, and only another owner outweighs that.
// A claim gets none, since an owner would overrule its StatefulSet's retention policy.
func (e *Engine) ownersForSpared(ctx context.Context, ref kube.Ref) (string, error) {
	if !ref.Is("Secret") {
		return "null", nil
	}
	namespace, err := e.client.View().Object(ctx, kube.Core("Namespace", "", ref.Namespace))
	if err != nil || namespace == nil {
		return "null", err
	}
	return fmt.Sprintf(`[{"apiVersion":"v1","kind":"Namespace","name":%q,"uid":%q}]`, ref.Namespace, namespace.GetUID()), nil
}
