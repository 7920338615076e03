package manifests

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/kube"
)

// The marks by which Helm tells whose an object is, and whether it may go.
const (
	managedByLabel      = "app.kubernetes.io/managed-by"
	nameAnnotation      = "meta.helm.sh/release-name"
	namespaceAnnotation = "meta.helm.sh/release-namespace"
	hookAnnotation      = "helm.sh/hook"
	policyAnnotation    = "helm.sh/resource-policy"
)

// ReleaseOf returns the Helm release, as namespace/name, whose marks an object has.
func ReleaseOf(object metav1.Object) string {
	annotations := object.GetAnnotations()
	if annotations[nameAnnotation] == "" {
		return ""
	}
	return annotations[namespaceAnnotation] + "/" + annotations[nameAnnotation]
}

// MarkReleased gives an object the marks of a release, given as namespace/name.
func MarkReleased(object Object, release string) {
	namespace, name, _ := strings.Cut(release, "/")
	SetMetadata(object, "labels", managedByLabel, "Helm")
	SetMetadata(object, "annotations", nameAnnotation, name)
	SetMetadata(object, "annotations", namespaceAnnotation, namespace)
}

// MarkKept tells Helm never to delete an object.
func MarkKept(object Object) { SetMetadata(object, "annotations", policyAnnotation, "keep") }

// Communal reports whether an object serves whoever finds it, so that a stage may use one that it did not make.
func Communal(ref kube.Ref) bool { return ref.Is("Namespace", "CustomResourceDefinition") }

// Owns reports whether the live object shows that it is the entry's: made by stackctl, or adopted.
func (e Entry) Owns(live metav1.Object) bool {
	if Communal(e.Ref) {
		// An entry also lists one that was only found.
		return kube.WrittenBy(live, kube.FieldManager)
	}
	release := ReleaseOf(live)
	// An entry of format v1 may not say which release it saw.
	knowsRelease := e.Release != "" || e.UID == "" || kube.WrittenBy(live, kube.HelmManager)
	switch {
	case release != "" && release != e.Release && release != e.NextRelease && knowsRelease:
		return false
	case e.UID == live.GetUID(), kube.WrittenBy(live, kube.FieldManager):
		return true
	case e.Hook:
		return live.GetAnnotations()[hookAnnotation] != ""
	}
	return release != ""
}

// WasMadeFrom reports whether the entry was written from this object, if perhaps for another release.
func (e Entry) WasMadeFrom(object Object) bool {
	if e.Release != "" {
		object = object.DeepCopy()
		MarkReleased(object, e.Release)
	}
	digest, err := hashOf(object)
	return err == nil && digest == e.Hash
}

// generatedName ends in the hash that kustomize appends.
var generatedName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`-[24-9bcdfghkmt]{10}$`) })

// IsData reports whether deleting an object would destroy what cannot be rendered again.
// A Secret that is named after its content is no data: each edit makes another.
func IsData(ref kube.Ref, object metav1.Object) bool {
	switch {
	case object.GetAnnotations()[policyAnnotation] == "keep":
		return true
	case ref.Is("Secret"):
		return !generatedName().MatchString(ref.Name)
	}
	return Communal(ref) || ref.Is("PersistentVolumeClaim", "PersistentVolume")
}

// husk recognises what the aggregation controller makes of a ClusterRole that is deleted under it: it applies the
// rules all the same, which creates a role that holds nothing else.
func husk(live Object) bool {
	written := slices.ContainsFunc(live.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager != "clusterrole-aggregation-controller"
	})
	untraced := len(live.GetManagedFields()) == 0 && live.Object["rules"] != nil
	return kube.RefOf(live).Is("ClusterRole") && !written && !untraced &&
		live.Object["aggregationRule"] == nil && len(live.GetLabels())+len(live.GetAnnotations()) == 0
}

// NotOurs is the refusal to take an object over. stage is the one that holds it, if any.
func NotOurs(live metav1.Object, stage string) error {
	if stage != "" {
		return Refuse("it belongs to stage %s, which has it differently: %w", stage, ErrNotOurs)
	}
	if release := ReleaseOf(live); release != "" {
		return Refuse("it belongs to Helm release %s: %w", release, ErrNotOurs)
	}
	var managers []string
	for _, entry := range live.GetManagedFields() {
		managers = append(managers, entry.Manager)
	}
	if len(managers) == 0 {
		managers = []string{"someone else"}
	}
	return Refuse("it exists already, written by %s: %w", strings.Join(slices.Compact(managers), ", "), ErrNotOurs)
}
