package kube

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The names under which fields are written.
const (
	// FieldManager is stackctl's, and shows that an object is stackctl's.
	FieldManager = "stackctl"
	// GuestManager is stackctl's on an object that must not come to count as its own.
	GuestManager = FieldManager + "-keeper"
	// HelmManager is the helm program's.
	HelmManager = "helm"
)

// WrittenBy reports whether FieldManager or HelmManager holds a field of the object.
func WrittenBy(object metav1.Object, manager string) bool {
	return slices.ContainsFunc(object.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager == manager
	})
}

// tellingManagers is as much of an object's managed fields as a watch keeps.
func tellingManagers(object metav1.Object) (kept []metav1.ManagedFieldsEntry) {
	for _, entry := range object.GetManagedFields() {
		if entry.Manager == FieldManager || entry.Manager == HelmManager {
			kept = append(kept, metav1.ManagedFieldsEntry{Manager: entry.Manager})
		}
	}
	return kept
}
