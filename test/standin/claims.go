package main

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const selectedNode = "volume.kubernetes.io/selected-node"

// provisionClaims gives each claim of its class a folder on the node that the scheduler chose.
// The folders stay until the machine goes.
func provisionClaims(ctx context.Context, c *cluster, args []string) error {
	provisioner, image := args[slices.Index(args, "--provisioner-name")+1], args[slices.Index(args, "--helper-image")+1]
	return reconcile(ctx, func() error {
		claims, err := c.CoreV1().PersistentVolumeClaims("").List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		for _, claim := range claims.Items {
			if claim.Spec.VolumeName != "" || claim.Annotations["volume.kubernetes.io/storage-provisioner"] != provisioner {
				continue
			}
			if err := provision(ctx, c, claim, image); err != nil {
				return err
			}
		}
		return nil
	})
}

// provision makes the claim's volume, once a pod on its node has opened the folder to every user.
func provision(ctx context.Context, c *cluster, claim corev1.PersistentVolumeClaim, image string) error {
	volume, pods := volumeFor(claim), c.CoreV1().Pods(claim.Namespace)
	if _, err := c.CoreV1().PersistentVolumes().Get(ctx, volume.Name, metav1.GetOptions{}); !apierrors.IsNotFound(err) {
		return err
	}
	helper, err := pods.Get(ctx, volume.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return created(pods.Create(ctx, helperFor(volume, claim.Annotations[selectedNode], image), metav1.CreateOptions{}))
	}
	if err != nil || helper.Status.Phase != corev1.PodSucceeded {
		return err
	}
	if err := created(c.CoreV1().PersistentVolumes().Create(ctx, volume, metav1.CreateOptions{})); err != nil {
		return err
	}
	return pods.Delete(ctx, helper.Name, metav1.DeleteOptions{})
}

func helperFor(volume *corev1.PersistentVolume, node, image string) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: volume.Name},
		Spec: corev1.PodSpec{
			NodeName: node, RestartPolicy: corev1.RestartPolicyOnFailure,
			Volumes: []corev1.Volume{{Name: "folder", VolumeSource: corev1.VolumeSource{HostPath: volume.Spec.HostPath}}},
			Containers: []corev1.Container{{
				Name: "open", Image: image, Command: []string{"chmod", "777", "/folder"},
				VolumeMounts: []corev1.VolumeMount{{Name: "folder", MountPath: "/folder"}},
			}},
		},
	}
}

func volumeFor(claim corev1.PersistentVolumeClaim) *corev1.PersistentVolume {
	name := "pvc-" + string(claim.UID)
	onNode := corev1.NodeSelectorRequirement{
		Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpIn,
		Values: []string{claim.Annotations[selectedNode]},
	}
	return &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: corev1.PersistentVolumeSpec{
			StorageClassName: *claim.Spec.StorageClassName,
			AccessModes:      claim.Spec.AccessModes,
			Capacity:         claim.Spec.Resources.Requests,
			ClaimRef:         &corev1.ObjectReference{Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID},
			PersistentVolumeSource: corev1.PersistentVolumeSource{HostPath: &corev1.HostPathVolumeSource{
				Path: "/opt/local-path-provisioner/" + name, Type: new(corev1.HostPathDirectoryOrCreate),
			}},
			NodeAffinity: &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{
				NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{onNode}}},
			}},
		},
	}
}
