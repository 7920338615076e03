package removal

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/wait"
)

// CheckMounts refuses to take a claim or its storage driver from under a pod that stays:
// the claim's finalizer would hold it, and without the driver the volume could never be unmounted.
func (r Remover) CheckMounts(ctx context.Context, doomed manifests.Inventory) error {
	needs, err := r.claimsServed(ctx, doomed)
	if err != nil {
		return err
	}
	for _, claim := range doomed.OfKind("PersistentVolumeClaim") {
		needs[claim.Ref] = claim.Ref
	}
	if len(needs) == 0 {
		return nil
	}
	pods, err := r.Cluster.View().List(ctx, kube.Core("Pod", "", ""), nil)
	for _, object := range pods {
		pod := object.(*corev1.Pod)
		if pod.DeletionTimestamp != nil || wait.Finished(pod) ||
			slices.ContainsFunc(doomed, func(entry manifests.Entry) bool { return wait.Runs(entry.Ref, pod) }) {
			continue
		}
		for _, claim := range wait.ClaimsOf(pod) {
			if needed, found := needs[claim]; found {
				return fmt.Errorf("%s cannot be removed while pod %s/%s mounts %s: stop that pod first",
					needed, pod.Namespace, pod.Name, claim.Name)
			}
		}
	}
	return err
}

// claimsServed maps the claims that are bound to volumes of the doomed CSI drivers to their driver.
func (r Remover) claimsServed(ctx context.Context, doomed manifests.Inventory) (map[kube.Ref]kube.Ref, error) {
	drivers := doomed.OfKind("CSIDriver")
	served := map[kube.Ref]kube.Ref{}
	if len(drivers) == 0 {
		return served, nil
	}
	volumes, err := r.Cluster.Core.CoreV1().PersistentVolumes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, fmt.Errorf("list the volumes: %w", err)
	}
	for _, volume := range volumes.Items {
		claim, source := volume.Spec.ClaimRef, volume.Spec.CSI
		for _, driver := range drivers {
			if claim != nil && source != nil && source.Driver == driver.Name {
				served[kube.Core("PersistentVolumeClaim", claim.Namespace, claim.Name)] = driver.Ref
			}
		}
	}
	return served, nil
}
