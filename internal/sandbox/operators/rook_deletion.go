package operators

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// disasterProtection holds the monitors' Secret and ConfigMap until their cluster is deleted.
const disasterProtection = "ceph.rook.io/disaster-protection"

func (s *subject) protected(name string) metav1.ObjectMeta {
	meta := s.owned(name)
	meta.Finalizers = []string{disasterProtection}
	return meta
}

func finalizeCephCluster(s *subject) (string, error) {
	var dependents []string
	for _, kind := range []string{cephPools, cephClients, cephStores} {
		for _, dependent := range s.world.Custom(resource(kind)).Find(s.view, s.GetNamespace()) {
			dependents = append(dependents, dependent.GetKind()+": ["+dependent.GetName()+"]")
		}
	}
	if slices.Sort(dependents); len(dependents) > 0 {
		return strings.Join(dependents, ", "), nil
	}
	core, release := s.world.Core.CoreV1(), []byte(`{"metadata":{"finalizers":null}}`)
	_, secretErr := core.Secrets(s.GetNamespace()).Patch(
		s.ctx, monitorSecret, types.MergePatchType, release, metav1.PatchOptions{})
	_, mapErr := core.ConfigMaps(s.GetNamespace()).Patch(
		s.ctx, monitorEndpoints, types.MergePatchType, release, metav1.PatchOptions{})
	return "", errors.Join(slices.DeleteFunc([]error{secretErr, mapErr}, apierrors.IsNotFound)...)
}

// finalizeOnCeph lets an object go at once if its cluster is gone or given up, and never while that is unhealthy.
func finalizeOnCeph(holders func(*subject) (string, error)) func(*subject) (string, error) {
	return func(s *subject) (string, error) {
		switch ceph := s.ceph(); {
		case ceph == nil || ceph.GetDeletionTimestamp() != nil &&
			field(ceph, "spec.cleanupPolicy.confirmation") == "yes-really-destroy-data":
			return "", nil
		case field(ceph, "status.ceph.health") != "HEALTH_OK":
			return "", errors.New("ceph is not healthy")
		}
		return holders(s)
	}
}

func bucketsInStore(s *subject) (string, error) {
	if buckets := s.GetAnnotations()[bucketsAnnotation]; buckets != "" {
		return "buckets in the object store: [" + buckets + "]", nil
	}
	return "", nil
}

// imagesInPool fails, as Rook does, without a word in the pool's status.
func imagesInPool(s *subject) (string, error) {
	volumes, err := s.world.Core.CoreV1().PersistentVolumes().List(s.ctx, metav1.ListOptions{})
	if err != nil {
		return "", err
	}
	for _, volume := range volumes.Items {
		if source := volume.Spec.CSI; source != nil && source.VolumeAttributes["pool"] == s.GetName() {
			return "", fmt.Errorf("pool %q contains images/snapshots", s.GetName())
		}
	}
	return "", nil
}
