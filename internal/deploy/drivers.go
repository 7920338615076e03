package deploy

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/internal/cluster"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/wait"
)

// checkDrivers refuses to remove a storage driver under a pod that stays: its volume could never be unmounted.
func (e *Engine) checkDrivers(ctx context.Context, doomed manifests.Inventory) error {
	served, err := e.claimsServed(ctx, doomed)
	if err != nil || len(served) == 0 {
		return err
	}
	pods, err := e.client.View().List(ctx, cluster.Core("Pod", "", ""), nil)
	for _, object := range pods {
		pod := object.(*corev1.Pod)
		if pod.DeletionTimestamp != nil || wait.Finished(pod) ||
			slices.ContainsFunc(doomed, func(entry manifests.Entry) bool { return wait.Runs(entry.Ref, pod) }) {
			continue
		}
		for _, claim := range wait.ClaimsOf(pod) {
			if driver, found := served[claim]; found {
				return fmt.Errorf("pod %s/%s would keep running, and mounts %s through %s: stop it first, "+
					"or leave that driver's stage in place", pod.Namespace, pod.Name, claim, driver)
			}
		}
	}
	return err
}

// claimsServed maps the claims that are bound to volumes of the doomed CSI drivers to their driver.
func (e *Engine) claimsServed(ctx context.Context, doomed manifests.Inventory) (map[cluster.Ref]cluster.Ref, error) {
	drivers := slices.DeleteFunc(slices.Clone(doomed), func(entry manifests.Entry) bool { return !entry.Is("CSIDriver") })
	if len(drivers) == 0 {
		return nil, nil
	}
	volumes, err := e.client.Core.CoreV1().PersistentVolumes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, fmt.Errorf("list the volumes: %w", err)
	}
	served := map[cluster.Ref]cluster.Ref{}
	for _, volume := range volumes.Items {
		claim, source := volume.Spec.ClaimRef, volume.Spec.CSI
		for _, driver := range drivers {
			if claim != nil && source != nil && source.Driver == driver.Name {
				served[cluster.Core("PersistentVolumeClaim", claim.Namespace, claim.Name)] = driver.Ref
			}
		}
	}
	return served, nil
}
