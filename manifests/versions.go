package manifests

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/wait"
)

func storageVersion(crd Object) string {
	for _, version := range wait.VersionsOf(crd) {
		if version["storage"] == true {
			name, _ := version["name"].(string)
			return name
		}
	}
	return ""
}

// droppedVersions lists the versions that may be stored but that the wanted CRD lacks.
// It refuses to drop the one in which objects are stored now.
func droppedVersions(wanted, live Object) ([]string, error) {
	stored, _, _ := unstructured.NestedStringSlice(live.Object, "status", "storedVersions")
	if !kube.RefOf(wanted).Is("CustomResourceDefinition") {
		return nil, nil
	}
	dropped := slices.DeleteFunc(stored, func(name string) bool {
		named := func(version map[string]any) bool { return version["name"] == name }
		return slices.ContainsFunc(wait.VersionsOf(wanted), named)
	})
	if current := storageVersion(live); slices.Contains(dropped, current) {
		return nil, Refuse("the new definition drops stored version %s: "+
			"first upgrade to a release that has both %[1]s and %s, and stores %[2]s",
			current, storageVersion(wanted))
	}
	return dropped, nil
}

// migrateStorage rewrites a CRD's objects in its present storage version, while the
// old definition can still convert them, and then forgets the other versions.
func migrateStorage(ctx context.Context, client *kube.Client, crd Object) error {
	definition, version := wait.DefinitionOf(crd), storageVersion(crd)
	resource := schema.GroupVersionResource{Group: definition.Group, Version: version, Resource: definition.Plural}
	objects := client.Dynamic.Resource(resource)
	list, err := objects.List(ctx, metav1.ListOptions{})
	if err != nil {
		return fmt.Errorf("list the objects to migrate: %w", err)
	}
	for _, object := range list.Items {
		_, err := objects.Namespace(object.GetNamespace()).
			Patch(ctx, object.GetName(), types.MergePatchType, []byte("{}"), metav1.PatchOptions{})
		if err != nil && !apierrors.IsNotFound(err) {
			return fmt.Errorf("migrate %s: %w", kube.RefOf(&object), err)
		}
	}
	patch, err := json.Marshal(map[string]map[string][]string{"status": {"storedVersions": {version}}})
	if err != nil {
		return err
	}
	crds := crd.GroupVersionKind().GroupVersion().WithResource("customresourcedefinitions")
	_, err = client.Dynamic.Resource(crds).
		Patch(ctx, crd.GetName(), types.MergePatchType, patch, metav1.PatchOptions{}, "status")
	return err
}
