package rook

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/go-multierror"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/kube"
)

const (
	rbdDriver      = "rbd.csi.ceph.com"
	rbdProvisioner = "ceph-csi-rbd-provisioner"
	mostNamed      = 10
	// dependentKinds are those that hold a CephCluster of their namespace.
	dependentKinds = `CephBlockPool CephBlockPoolRadosNamespace CephBucketNotification CephBucketTopic CephClient ` +
		`CephFilesystem
		CephFilesystemMirror CephFilesystemSubVolumeGroup CephNFS CephObjectRealm CephObjectStore CephObjectStoreUser
		CephObjectZone CephObjectZoneGroup CephRBDMirror`
)

// deletion is all that one command is about to delete.
type deletion struct {
	*kube.View
	doomed []kube.Ref
}

// CheckDeletion refuses to delete objects that Rook's finalizers would hold for good. A deletion cannot be taken back,
// so such an object could neither go nor be used again.
func CheckDeletion(ctx context.Context, client *kube.Client, doomed []kube.Ref) error {
	all := deletion{client.View(), doomed}
	var problems *multierror.Error
	for i, ref := range doomed {
		if ref.APIVersion != apiVersion || slices.Index(doomed, ref) < i {
			continue
		}
		if err := all.check(ctx, ref); err != nil {
			problems = multierror.Append(problems, fmt.Errorf("%s cannot be deleted: %w", ref, err))
		}
	}
	return problems.ErrorOrNil()
}

func (d deletion) check(ctx context.Context, ref kube.Ref) error {
	if ref.Kind == "CephCluster" {
		return d.checkDependents(ctx, ref, "", strings.Fields(dependentKinds)...)
	}
	clusters, err := d.list(ctx, "CephCluster", ref.Namespace)
	if err != nil || len(clusters) == 0 {
		return err // without a cluster Rook lets everything go
	}
	ceph, err := d.Get(ctx, clusters[0])
	if err != nil {
		return err
	}
	if ceph.GetDeletionTimestamp() != nil && text(ceph, "spec", "cleanupPolicy", "confirmation") != "" {
		return nil // the same holds for one that was given up
	}
	if health := text(ceph, "status", "ceph", "health"); health != "HEALTH_OK" && health != "HEALTH_WARN" {
		return fmt.Errorf("its Ceph is down or in HEALTH_ERR. "+
			"Repair Ceph, or give it up, which wipes the disks if Rook runs it:"+
			"\n  kubectl -n %s patch cephcluster %s --type merge -p '%s'"+
			"\n  kubectl -n %[1]s delete cephcluster %[2]s --wait=false",
			ref.Namespace, ceph.GetName(), `{"spec":{"cleanupPolicy":{"confirmation":"yes-really-destroy-data"}}}`)
	}
	switch ref.Kind {
	case "CephObjectStore":
		return errors.Join(d.checkDependents(ctx, ref, "store", "CephObjectStoreUser"), d.checkBuckets(ctx, ref))
	case "CephBlockPool":
		return errors.Join(d.checkDependents(ctx, ref, "blockPoolName", "CephBlockPoolRadosNamespace"),
			d.checkVolumes(ctx, ref.Name, text(ceph, "status", "ceph", "fsid")))
	}
	return nil
}

// checkDependents looks for objects of the kinds that would stay.
// With a field, only those count whose spec names ref in it.
func (d deletion) checkDependents(ctx context.Context, ref kube.Ref, field string, kinds ...string) error {
	var staying []string
	for _, kind := range kinds {
		dependents, err := d.list(ctx, kind, ref.Namespace)
		if err != nil {
			return err
		}
		for _, dependent := range dependents {
			live, err := d.Whole(ctx, dependent)
			if err != nil {
				return err
			}
			if live != nil && !slices.Contains(d.doomed, dependent) && (field == "" || text(live, "spec", field) == ref.Name) {
				staying = append(staying, dependent.String())
			}
		}
	}
	if len(staying) > 0 {
		return fmt.Errorf("it still serves %s: name the stages that made them too, or delete them first", some(staying))
	}
	return nil
}

func (d deletion) checkBuckets(ctx context.Context, ref kube.Ref) error {
	store, err := d.Get(ctx, ref)
	if err != nil {
		return err
	}
	if seen, _, _ := unstructured.NestedInt64(store.Object, "status", "observedGeneration"); seen == 0 {
		return nil // it never served
	}
	ceph, err := findTools(ctx, d.Client, ref.Namespace)
	if err != nil {
		return err
	}
	admin := func(words ...string) []string {
		zone := []string{"--rgw-realm=" + ref.Name, "--rgw-zonegroup=" + ref.Name, "--rgw-zone=" + ref.Name}
		return slices.Concat([]string{"radosgw-admin", "bucket"}, words, zone)
	}
	buckets, err := list[string](ctx, ceph, admin("list")...)
	if err != nil {
		return fmt.Errorf("list its buckets: %w. If it has none, delete it with kubectl first", err)
	}
	if len(buckets) > 0 {
		return fmt.Errorf("it holds the buckets %s. Have their owners delete them, or destroy each with:\n  %s",
			some(buckets), ceph.byHand(admin("rm", "--purge-objects", "--bucket=BUCKET")...))
	}
	return nil
}

// checkVolumes looks for the images that would stay in a pool: Rook deletes only an empty one.
func (d deletion) checkVolumes(ctx context.Context, pool, fsid string) error {
	volumes, err := d.Core.CoreV1().PersistentVolumes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	var going, staying []string
	for _, volume := range volumes.Items {
		source, claim := volume.Spec.CSI, volume.Spec.ClaimRef
		if source == nil || source.Driver != rbdDriver ||
			source.VolumeAttributes["pool"] != pool || source.VolumeAttributes["clusterID"] != fsid {
			continue
		}
		if claim == nil || volume.Spec.PersistentVolumeReclaimPolicy != corev1.PersistentVolumeReclaimDelete {
			staying = append(staying, "PersistentVolume "+volume.Name)
			continue
		}
		ref := kube.Core("PersistentVolumeClaim", claim.Namespace, claim.Name)
		if volume.Status.Phase == corev1.VolumeReleased || slices.Contains(d.doomed, ref) {
			going = append(going, ref.String())
		} else {
			staying = append(staying, ref.String())
		}
	}
	if len(staying) > 0 {
		return fmt.Errorf("it holds the volumes of %s: name their stages too, or delete them and their images first",
			some(staying))
	}
	drivers, err := d.List(ctx, kube.Ref{APIVersion: "apps/v1", Kind: "Deployment"}, func(deployment metav1.Object) bool {
		return deployment.GetName() == rbdProvisioner
	})
	if err == nil && len(going) > 0 && len(drivers) == 0 {
		return fmt.Errorf("it holds the volumes of %s, and their driver is removed: run stackctl up csi first", some(going))
	}
	return err
}

func (d deletion) list(ctx context.Context, kind, namespace string) (refs []kube.Ref, err error) {
	ref := kube.Ref{APIVersion: apiVersion, Kind: kind, Namespace: namespace}
	objects, err := d.List(ctx, ref, nil)
	for _, object := range objects {
		ref.Name = object.GetName()
		refs = append(refs, ref)
	}
	return refs, err
}

func text(object *unstructured.Unstructured, path ...string) string {
	value, _, _ := unstructured.NestedString(object.Object, path...)
	return value
}

func some(names []string) string {
	if len(names) > mostNamed {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:mostNamed], ", "), len(names)-mostNamed)
	}
	return strings.Join(names, ", ")
}
