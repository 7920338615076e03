package removal

import (
	"context"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
)

func workloadKinds() []kube.Ref {
	return []kube.Ref{kube.Apps("StatefulSet", "", ""), kube.Apps("Deployment", "", ""), kube.Apps("DaemonSet", "", "")}
}

func certificate(namespace, name string) kube.Ref {
	return kube.Ref{APIVersion: "cert-manager.io/v1", Kind: "Certificate", Namespace: namespace, Name: name}
}

// instancesOf lists every object of the kinds that the CRDs among entries define.
func (r Remover) instancesOf(ctx context.Context, entries manifests.Inventory) (manifests.Inventory, error) {
	var kinds []kube.Ref
	for _, entry := range entries {
		if entry.Defines == nil {
			continue
		}
		name := schema.GroupVersionResource{Group: entry.Defines.Group, Resource: entry.Defines.Plural}
		resource, err := r.Cluster.ResolveName(ctx, name)
		if kube.Absent(err) {
			continue
		} else if err != nil {
			return nil, err
		}
		kinds = append(kinds, resource.Ref("", ""))
	}
	return manifests.Find(ctx, r.Cluster, nil, kinds...)
}

// operatedFor finds the workloads and Certificates that operators keep for owners. The garbage collector
// would take them only later, and never if their owner's CRD goes before it has learnt of that kind.
func (r Remover) operatedFor(ctx context.Context, owners manifests.Inventory) (manifests.Inventory, error) {
	return manifests.Find(ctx, r.Cluster, owners.Operates, append(workloadKinds(), certificate("", ""))...)
}

// issuedFor finds the Secrets of the Certificates among doomed, which cert-manager gives no owner.
// With the whole kind go the Secrets whose Certificates went earlier, but only in the stages' own namespaces.
func (r Remover) issuedFor(ctx context.Context, doomed manifests.Inventory) (manifests.Inventory, error) {
	wholeKind := doomed.Has(kube.CRD("certificates.cert-manager.io"))
	return manifests.Find(ctx, r.Cluster, func(secret metav1.Object) bool {
		namespace, name := secret.GetNamespace(), secret.GetAnnotations()["cert-manager.io/certificate-name"]
		return name != "" && (doomed.Has(certificate(namespace, name)) || wholeKind && r.Namespaces[namespace])
	}, kube.Core("Secret", "", ""))
}

// dataBehind finds the claims and Secrets that controllers made for live custom resources and StatefulSets.
func (r Remover) dataBehind(ctx context.Context, owners manifests.Inventory) (manifests.Inventory, error) {
	owners = owners.Where(func(owner manifests.Entry) bool { return owner.Custom() || owner.Is("StatefulSet") })
	if len(owners) == 0 {
		return nil, nil
	}
	var sets []*appsv1.StatefulSet
	found, err := r.Cluster.View().List(ctx, kube.Apps("StatefulSet", "", ""), owners.Lists)
	if err != nil {
		return nil, err
	}
	for _, set := range found {
		sets = append(sets, set.(*appsv1.StatefulSet))
	}
	claims, err := manifests.Find(ctx, r.Cluster, func(claim metav1.Object) bool {
		return owners.Operates(claim) || claimOfAny(sets, claim)
	}, kube.Core("PersistentVolumeClaim", "", ""))
	if err != nil {
		return nil, err
	}
	secrets, err := manifests.Find(ctx, r.Cluster, owners.Operates, kube.Core("Secret", "", ""))
	return append(claims, secrets...), err
}

func claimOfAny(sets []*appsv1.StatefulSet, claim metav1.Object) bool {
	return slices.ContainsFunc(sets, func(set *appsv1.StatefulSet) bool {
		return IsClaimOf(set, claim.GetNamespace(), claim.GetName())
	})
}

// IsClaimOf reports whether a StatefulSet gives one of its pods the named claim.
func IsClaimOf(set *appsv1.StatefulSet, namespace, name string) bool {
	for _, template := range set.Spec.VolumeClaimTemplates {
		ordinal, prefixed := strings.CutPrefix(name, template.Name+"-"+set.Name+"-")
		if _, err := strconv.ParseUint(ordinal, 10, 32); prefixed && err == nil && namespace == set.Namespace {
			return true
		}
	}
	return false
}
