package manifests

import (
	"context"
	"encoding/base64"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/wait"
)

// Definitions are the kinds that a set of CRDs defines.
type Definitions map[schema.GroupKind]*wait.Definition

// DefinedBy collects the CRDs among objects.
func DefinedBy(objects []Object) Definitions {
	defined := Definitions{}
	for _, object := range objects {
		if definition := wait.DefinitionOf(object); definition != nil {
			defined[schema.GroupKind{Group: definition.Group, Kind: definition.Kind}] = definition
		}
	}
	return defined
}

// ResourceOf names the resource behind a kind without asking a cluster.
func (d Definitions) ResourceOf(kind schema.GroupVersionKind) schema.GroupResource {
	if definition := d[kind.GroupKind()]; definition != nil {
		return schema.GroupResource{Group: kind.Group, Resource: definition.Plural}
	}
	guess, _ := meta.UnsafeGuessKindToResource(kind)
	return guess.GroupResource()
}

// Place gives namespaced objects that name no namespace the given one, and takes it from cluster-scoped ones.
// It returns the objects whose kind neither the cluster nor defined knows.
func Place(
	ctx context.Context, client *kube.Client, objects []Object, defined Definitions, namespace string,
) (unknown []kube.Ref, err error) {
	for _, object := range objects {
		var resource kube.Resource
		if definition := defined[object.GroupVersionKind().GroupKind()]; definition != nil {
			resource.Namespaced = definition.Namespaced
		} else if resource, err = client.Resolve(ctx, object.GroupVersionKind()); errors.Is(err, kube.ErrNotServed) {
			unknown = append(unknown, kube.RefOf(object))
			continue
		} else if err != nil {
			return nil, err
		}
		if !resource.Namespaced {
			object.SetNamespace("")
		} else if object.GetNamespace() == "" {
			object.SetNamespace(namespace)
		}
	}
	return unknown, nil
}

// Texts returns the data of a Secret or ConfigMap, decoded.
func Texts(object Object) map[string]string {
	texts := map[string]string{}
	for _, field := range []string{"data", "stringData"} {
		data, _ := object.Object[field].(map[string]any)
		for key, value := range data {
			texts[key], _ = value.(string)
			if field == "data" && object.GetKind() == "Secret" {
				decoded, _ := base64.StdEncoding.DecodeString(texts[key])
				texts[key] = string(decoded)
			}
		}
	}
	return texts
}

// Describe returns the entries of objects that are wanted together, and leaves them in the form that is sent.
func Describe(objects []Object) (Inventory, error) {
	entries := make(Inventory, len(objects))
	for i, object := range objects {
		normalise(object)
		digest, err := hashOf(object)
		if err != nil {
			return nil, err
		}
		entries[i] = Entry{Applied: describe(object, objects), Hash: digest, Release: ReleaseOf(object)}
	}
	return entries, nil
}

func hashOf(object Object) (string, error) {
	body, err := object.MarshalJSON()
	return hash(body), err
}

// LastOfEach drops all but the last copy of an object that is rendered twice, as applying them in turn would.
func LastOfEach(objects []Object) []Object {
	last := make(map[kube.Key]Object, len(objects))
	for _, object := range objects {
		last[kube.RefOf(object).Key()] = object
	}
	return slices.DeleteFunc(slices.Clone(objects), func(object Object) bool {
		return last[kube.RefOf(object).Key()] != object
	})
}

// describe derives what gates need from an object and those applied with it.
func describe(object Object, together []Object) wait.Applied {
	applied := wait.Applied{Ref: kube.RefOf(object), Defines: wait.DefinitionOf(object)}
	if applied.Is("Job") {
		ttl, _, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "ttlSecondsAfterFinished")
		applied.Transient = ttl != nil
	}
	if applied.Is("Service") {
		applied.Backed = slices.ContainsFunc(together, func(workload Object) bool {
			if !kube.RefOf(workload).Is("Deployment", "StatefulSet") {
				return false
			}
			replicas, stated, _ := unstructured.NestedInt64(workload.Object, "spec", "replicas")
			return (!stated || replicas > 0) && selectsPods(object, workload)
		})
	}
	return applied
}

func podLabelsOf(workload Object) map[string]string {
	podLabels, _, _ := unstructured.NestedStringMap(workload.Object, "spec", "template", "metadata", "labels")
	return podLabels
}

func selectsPods(service, workload Object) bool {
	selector, _, _ := unstructured.NestedStringMap(service.Object, "spec", "selector")
	return len(selector) > 0 && service.GetNamespace() == workload.GetNamespace() &&
		labels.SelectorFromSet(selector).Matches(labels.Set(podLabelsOf(workload)))
}

// SetMetadata sets one of an object's "labels" or "annotations", leaving the others exactly as they are.
func SetMetadata(object Object, field, key, value string) {
	metadata, _ := object.Object["metadata"].(map[string]any)
	entries, _ := metadata[field].(map[string]any)
	if entries == nil {
		entries = map[string]any{}
		metadata[field] = entries
	}
	entries[key] = value
}
