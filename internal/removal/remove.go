package removal

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/stackctl/stackctl/internal/state"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/wait"
)

// Remove gives sorted objects their fates. first, if set, runs just before the first deletion.
// A kill at any point leaves a record from which the next run finds all that is left.
func (r Remover) Remove(ctx context.Context, writer manifests.Writer, sorted Sorted, first manifests.Finish) error {
	workloads := sorted.Doomed.Where(func(entry manifests.Entry) bool { return manifests.Workload(entry.Ref) })
	if err := r.protect(ctx, sorted, workloads.Refs()); err != nil {
		return err
	}
	if err := writer.Await(ctx, clearances(r.Records.Get(sorted.stage), sorted.Doomed)); err != nil {
		return err
	}
	if first != nil {
		if err := first(ctx, writer); err != nil {
			return err
		}
	}
	if err := r.deleteInOrder(ctx, writer, sorted); err != nil {
		return err
	}
	r.Records.Edit(sorted.stage, func(record *state.Stage) {
		dealtWith := sorted.candidates.Without(sorted.Postponed)
		record.Dropped = record.Dropped.Without(dealtWith)
		record.Kept = record.Kept.Without(dealtWith.With(sorted.Doomed)).With(sorted.Spared)
		record.Leaving = nil
	})
	return nil
}

// protect records the data and the leaving workloads while their doomed owners still lead to them,
// and detaches what is to outlast those.
func (r Remover) protect(ctx context.Context, sorted Sorted, leaving []kube.Ref) error {
	found := sorted.Spared.With(sorted.data).Without(sorted.candidates)
	r.Records.Edit(sorted.stage, func(record *state.Stage) {
		record.Kept = found.With(record.Kept).Without(record.Applied())
		record.Leaving = state.Union(record.Leaving, leaving)
	})
	if len(found)+len(leaving) > 0 {
		if err := r.Records.Save(ctx, sorted.stage); err != nil {
			return err
		}
	}
	return r.detach(ctx, sorted)
}

// detach keeps the garbage collector from taking data with its owner.
func (r Remover) detach(ctx context.Context, sorted Sorted) error {
	if len(sorted.behind) == 0 {
		return nil
	}
	var writes []kube.Write
	for _, set := range sorted.Doomed.OfKind("StatefulSet") {
		// Its controller would put the owner references straight back.
		const retain = `{"spec":{"persistentVolumeClaimRetentionPolicy":{"whenDeleted":"Retain"}}}`
		writes = append(writes, kube.Write{Ref: set.Ref, Body: []byte(retain)})
	}
	for _, entry := range sorted.behind {
		owners, err := r.ownersForSpared(ctx, entry.Ref)
		if err != nil {
			return err
		}
		writes = append(writes, kube.Write{Ref: entry.Ref, Body: []byte(`{"metadata":{"ownerReferences":` + owners + `}}`)})
	}
	for _, write := range writes {
		write.Patch, write.Manager = types.MergePatchType, kube.GuestManager
		if _, err := r.Cluster.Send(ctx, write); err != nil && !kube.Absent(err) {
			return err
		}
	}
	return nil
}

// ownersForSpared gives a Secret to its namespace: operators adopt their Secrets again, and only another owner
// outweighs that. A claim gets none, since an owner would overrule its StatefulSet's retention policy.
func (r Remover) ownersForSpared(ctx context.Context, ref kube.Ref) (string, error) {
	if !ref.Is("Secret") {
		return "null", nil
	}
	namespace, err := r.Cluster.View().Object(ctx, kube.Core("Namespace", "", ref.Namespace))
	if err != nil || namespace == nil {
		return "null", err
	}
	const owners = `[{"apiVersion":"v1","kind":"Namespace","name":%q,"uid":%q}]`
	return fmt.Sprintf(owners, ref.Namespace, namespace.GetUID()), nil
}

// clearances are the gates before the first deletion: the pods of the workloads that a stopped
// removal deleted have ended, and no volume depends on a driver that is about to go.
func clearances(record state.Stage, doomed manifests.Inventory) (gates []wait.Gate) {
	for _, workload := range record.Leaving {
		if !doomed.Has(workload) {
			gates = append(gates, wait.Vacated(workload))
		}
	}
	for _, driver := range doomed.OfKind("CSIDriver") {
		gates = append(gates, wait.Detached(driver.Ref))
	}
	return gates
}

// deleteInOrder deletes the data last, once nothing runs that could use it, make it again or hold it.
// A custom resource goes first all the same, while its controller runs.
func (r Remover) deleteInOrder(ctx context.Context, writer manifests.Writer, sorted Sorted) error {
	released, err := r.volumesReleased(ctx, sorted.Doomed)
	if err != nil {
		return err
	}
	last := sorted.data.OfKind(
		"Secret", "PersistentVolumeClaim", "PersistentVolume", "CustomResourceDefinition", "Namespace")
	if err := writer.Remove(ctx, sorted.Doomed.Without(last)); err != nil {
		return err
	}
	if err := r.releaseSecrets(ctx, writer, last); err != nil {
		return err
	}
	if err := writer.Remove(ctx, last); err != nil {
		return err
	}
	return writer.Await(ctx, released)
}

// volumesReleased returns gates for the volumes that go with doomed claims: their provisioner must outlast them.
func (r Remover) volumesReleased(ctx context.Context, doomed manifests.Inventory) (gates []wait.Gate, err error) {
	claims := doomed.OfKind("PersistentVolumeClaim").ByKey()
	if len(claims) == 0 || r.AfterRemoval {
		return nil, nil
	}
	volumes, err := r.Cluster.Core.CoreV1().PersistentVolumes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	for _, volume := range volumes.Items {
		claim := volume.Spec.ClaimRef
		if claim == nil || volume.Spec.PersistentVolumeReclaimPolicy != corev1.PersistentVolumeReclaimDelete {
			continue
		}
		if claims[kube.Core("PersistentVolumeClaim", claim.Namespace, claim.Name).Key()].UID == claim.UID {
			gates = append(gates, wait.Gone(kube.Core("PersistentVolume", "", volume.Name), volume.UID))
		}
	}
	return gates, nil
}
