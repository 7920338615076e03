package deploy

import (
	"context"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/wait"
)

func entryOf(kind kube.Ref, object metav1.Object) manifests.Entry {
	kind.Namespace, kind.Name = object.GetNamespace(), object.GetName()
	return manifests.Entry{Applied: wait.Applied{Ref: kind, UID: object.GetUID()}}
}

func named(ref kube.Ref) manifests.Entry { return manifests.Entry{Applied: wait.Applied{Ref: ref}} }

func holds(entries manifests.Inventory, uid types.UID) bool {
	return slices.ContainsFunc(entries, func(entry manifests.Entry) bool { return entry.UID == uid })
}

func ownedBy(owners manifests.Inventory) func(metav1.Object) bool {
	return func(object metav1.Object) bool {
		return slices.ContainsFunc(object.GetOwnerReferences(), func(reference metav1.OwnerReference) bool { return holds(owners, reference.UID) })
	}
}

func appsKind(kind string) kube.Ref { return kube.Ref{APIVersion: "apps/v1", Kind: kind} }

// find lists the objects of some kinds that match.
func (e *Engine) find(
	ctx context.Context, match func(metav1.Object) bool, kinds ...kube.Ref,
) (manifests.Inventory, error) {
	var entries manifests.Inventory
	for _, kind := range kinds {
		found, err := e.client.View().List(ctx, kind, match)
		if err != nil {
			return nil, err
		}
		for _, object := range found {
			entries = append(entries, entryOf(kind, object))
		}
	}
	return entries, nil
}

// withOperated adds the workloads and Certificates that operators keep for objects among entries. The garbage
// collector would take them only later, and never if their owner's CRD goes before it has learnt of that kind.
func (e *Engine) withOperated(ctx context.Context, entries manifests.Inventory) (manifests.Inventory, error) {
	operated, err := e.find(ctx, ownedBy(entries),
		appsKind("StatefulSet"), appsKind("Deployment"), appsKind("DaemonSet"), certificate("", ""))
	return append(entries, operated.Without(entries)...), err
}

// dataBehind finds the claims and Secrets that controllers made for live custom resources and StatefulSets.
func (e *Engine) dataBehind(ctx context.Context, owners manifests.Inventory) (data manifests.Inventory, err error) {
	if !slices.ContainsFunc(owners, func(owner manifests.Entry) bool { return owner.Custom() || owner.Is("StatefulSet") }) {
		return nil, nil
	}
	owned := ownedBy(owners)
	view := e.client.View()
	sets, err := view.List(ctx, appsKind("StatefulSet"), func(set metav1.Object) bool {
		return holds(owners, set.GetUID()) || owned(set)
	})
	if err != nil {
		return nil, err
	}
	for _, kind := range []kube.Ref{kube.Core("PersistentVolumeClaim", "", ""), kube.Core("Secret", "", "")} {
		found, err := e.find(ctx, func(object metav1.Object) bool {
			return owned(object) || kind.Is("PersistentVolumeClaim") && slices.ContainsFunc(sets, func(set metav1.Object) bool { return claimOf(set.(*appsv1.StatefulSet), object) })
		}, kind)
		if err != nil {
			return nil, err
		}
		data = append(data, found...)
	}
	return data, nil
}

func claimOf(set *appsv1.StatefulSet, claim metav1.Object) bool {
	for _, template := range set.Spec.VolumeClaimTemplates {
		ordinal, prefixed := strings.CutPrefix(claim.GetName(), template.Name+"-"+set.Name+"-")
		if _, err := strconv.ParseUint(ordinal, 10, 32); prefixed && err == nil && claim.GetNamespace() == set.Namespace {
			return true
		}
	}
	return false
}

// instancesOf lists every object of the kinds that the CRDs among entries define.
func (e *Engine) instancesOf(ctx context.Context, entries manifests.Inventory) (instances manifests.Inventory, err error) {
	for _, entry := range entries {
		if entry.Defines == nil {
			continue
		}
		resource, err := e.client.ResolveName(ctx, schema.GroupVersionResource{Group: entry.Defines.Group, Resource: entry.Defines.Plural})
		if kube.Absent(err) {
			continue
		} else if err != nil {
			return nil, err
		}
		found, err := e.find(ctx, nil, resource.Ref("", ""))
		if err != nil {
			return nil, err
		}
		instances = append(instances, found...)
	}
	return instances, nil
}

// volumesReleased returns gates for the volumes that go with doomed claims: their provisioner must not be removed before them.
func (e *Engine) volumesReleased(ctx context.Context, doomed manifests.Inventory) (gates []wait.Gate, err error) {
	claims := slices.DeleteFunc(slices.Clone(doomed), func(entry manifests.Entry) bool { return !entry.Is("PersistentVolumeClaim") }).ByKey()
	// After an earlier down the provisioner may be gone already.
	if len(claims) == 0 || slices.ContainsFunc(e.records.names(), func(name string) bool { return e.records.get(name).Removed }) {
		return nil, nil
	}
	volumes, err := e.client.Core.CoreV1().PersistentVolumes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	for _, volume := range volumes.Items {
		claim := volume.Spec.ClaimRef
		if claim != nil && volume.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimDelete && claims[kube.Core("PersistentVolumeClaim", claim.Namespace, claim.Name).Key()].UID == claim.UID {
			gates = append(gates, wait.Gone(kube.Core("PersistentVolume", "", volume.Name), volume.UID))
		}
	}
	return gates, nil
}
