package operators

import (
	"context"
	"path"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/internal/sandbox/pace"
	"github.com/stackctl/stackctl/internal/sandbox/world"
)

// BuiltInProvisioner needs no pod: it stands for storage that the cluster already has.
const BuiltInProvisioner = "sandbox.stackctl/storage"

const (
	wantedProvisioner = "volume.kubernetes.io/storage-provisioner"
	selectedNode      = "volume.kubernetes.io/selected-node"
	provisionedBy     = "pv.kubernetes.io/provisioned-by"
)

func provisionerRuns(w *world.World, v *world.View, provisioner string) bool {
	switch provisioner {
	case BuiltInProvisioner:
		return true
	case "rancher.io/local-path":
		return w.Runs(v, "local-path-provisioner")
	case "rbd.csi.ceph.com":
		return w.Runs(v, "ceph-csi-rbd-provisioner")
	}
	return w.Runs(v, provisioner) || w.Runs(v, path.Base(provisioner))
}

func startProvisioners(w *world.World) {
	volumes := w.Core.CoreV1().PersistentVolumes()
	w.Claims.Reconcile(func(ctx context.Context, v *world.View, claim *corev1.PersistentVolumeClaim) error {
		provisioner := claim.Annotations[wantedProvisioner]
		awaitsVolume := claim.Spec.VolumeName == "" && claim.Spec.StorageClassName != nil
		if !awaitsVolume || provisioner == "" || !provisionerRuns(w, v, provisioner) {
			return nil
		}
		class := w.Classes.Get(v, "", *claim.Spec.StorageClassName)
		hasNode := claim.Annotations[selectedNode] != ""
		if class == nil || *class.VolumeBindingMode == storagev1.VolumeBindingWaitForFirstConsumer && !hasNode {
			return nil
		}
		if err := world.Sleep(ctx, w.Pace.Of(pace.Provision)); err != nil {
			return err
		}
		return created(volumes.Create(ctx, volumeFor(claim, class), metav1.CreateOptions{}))
	})
	w.Volumes.Reconcile(func(ctx context.Context, v *world.View, volume *corev1.PersistentVolume) error {
		if volume.Status.Phase != corev1.VolumeReleased ||
			volume.Spec.PersistentVolumeReclaimPolicy != corev1.PersistentVolumeReclaimDelete ||
			volume.DeletionTimestamp != nil || !provisionerRuns(w, v, volume.Annotations[provisionedBy]) {
			return nil
		}
		return volumes.Delete(ctx, volume.Name, metav1.DeleteOptions{})
	})
}

func volumeFor(claim *corev1.PersistentVolumeClaim, class *storagev1.StorageClass) *corev1.PersistentVolume {
	name := "pvc-" + string(claim.UID)
	volume := &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{provisionedBy: class.Provisioner}},
		Spec: corev1.PersistentVolumeSpec{
			Capacity: corev1.ResourceList{
				corev1.ResourceStorage: claim.Spec.Resources.Requests[corev1.ResourceStorage],
			},
			AccessModes:                   claim.Spec.AccessModes,
			VolumeMode:                    claim.Spec.VolumeMode,
			StorageClassName:              class.Name,
			PersistentVolumeReclaimPolicy: *class.ReclaimPolicy,
			ClaimRef: &corev1.ObjectReference{
				APIVersion: "v1", Kind: "PersistentVolumeClaim",
				Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID,
			},
			PersistentVolumeSource: corev1.PersistentVolumeSource{
				CSI: &corev1.CSIPersistentVolumeSource{Driver: "sandbox.stackctl", VolumeHandle: name},
			},
		},
	}
	if class.Provisioner == "rbd.csi.ceph.com" {
		volume.Spec.CSI.Driver, volume.Spec.CSI.VolumeAttributes = class.Provisioner, class.Parameters
	}
	if node := claim.Annotations[selectedNode]; node != "" {
		onNode := []corev1.NodeSelectorTerm{{
			MatchExpressions: []corev1.NodeSelectorRequirement{
				{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpIn, Values: []string{node}},
			},
		}}
		volume.Spec.NodeAffinity = &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{NodeSelectorTerms: onNode}}
	}
	return volume
}
