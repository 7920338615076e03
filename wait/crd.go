package wait

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/stackctl/stackctl/kube"
)

// Definition is what a CRD adds to the API.
type Definition struct {
	Group      string   `json:"group"`
	Kind       string   `json:"kind"`
	Plural     string   `json:"plural"`
	Versions   []string `json:"versions,omitempty"`
	Namespaced bool     `json:"namespaced,omitempty"`
	// Conversion is the Service behind its conversion webhook.
	Conversion *Backend `json:"conversion,omitempty"`
}

// Covers reports whether an object is of the defined kind.
func (d *Definition) Covers(ref kube.Ref) bool {
	return d.Kind == ref.Kind && d.Group == ref.GVK().Group
}

// DefinitionOf reads a CRD. It returns nil for any other object.
func DefinitionOf(object *unstructured.Unstructured) *Definition {
	if !kube.RefOf(object).Is("CustomResourceDefinition") {
		return nil
	}
	text := func(path ...string) string {
		value, _, _ := unstructured.NestedString(object.Object, append([]string{"spec"}, path...)...)
		return value
	}
	definition := &Definition{
		Group: text("group"), Kind: text("names", "kind"), Plural: text("names", "plural"),
		Namespaced: text("scope") == "Namespaced",
	}
	for _, version := range VersionsOf(object) {
		if version["served"] == true {
			name, _ := version["name"].(string)
			definition.Versions = append(definition.Versions, name)
		}
	}
	service := func(field string) string { return text("conversion", "webhook", "clientConfig", "service", field) }
	if service("name") != "" {
		port, _, _ := unstructured.NestedInt64(object.Object,
			"spec", "conversion", "webhook", "clientConfig", "service", "port")
		definition.Conversion = &Backend{Namespace: service("namespace"), Name: service("name"), Port: int32(port)}
	}
	return definition
}

// VersionsOf returns a CRD's versions without copying their schemas.
func VersionsOf(crd *unstructured.Unstructured) []map[string]any {
	field, _, _ := unstructured.NestedFieldNoCopy(crd.Object, "spec", "versions")
	list, _ := field.([]any)
	var versions []map[string]any
	for _, entry := range list {
		if version, isMap := entry.(map[string]any); isMap {
			versions = append(versions, version)
		}
	}
	return versions
}

// Established waits until discovery lists a CRD's kind at each served version, which the
// server does only once the CRD is Established.
func Established(crd Applied) Gate {
	misses := 0
	return Gate{Subject: crd.Ref, probe: true, check: func(ctx context.Context, view *kube.View) (Status, error) {
		live, err := view.Object(ctx, crd.Ref)
		if status := present(live, crd); err != nil || status.State != Ready {
			return status, err
		}
		for _, version := range crd.Defines.Versions {
			resource := schema.GroupVersionResource{Group: crd.Defines.Group, Version: version, Resource: crd.Defines.Plural}
			_, err := view.ResolveName(ctx, resource)
			if !kube.Absent(err) {
				if err != nil {
					return Status{}, err
				}
				continue
			}
			misses++
			if misses%25 == 0 {
				return namesAccepted(ctx, view, crd.Ref)
			}
			return unwatched("is not in discovery yet"), nil
		}
		return ready(), nil
	}}
}

func namesAccepted(ctx context.Context, view *kube.View, crd kube.Ref) (Status, error) {
	whole, err := view.Get(ctx, crd)
	if err != nil {
		return Status{}, err
	}
	conditions, _, _ := unstructured.NestedSlice(whole.Object, "status", "conditions")
	for _, entry := range conditions {
		if condition, _ := entry.(map[string]any); condition["type"] == "NamesAccepted" && condition["status"] == "False" {
			return failed("its names are not accepted: %v", condition["message"]), nil
		}
	}
	return unwatched("is not in discovery yet"), nil
}

// conversion waits until the API server reaches a CRD's conversion webhook and has a CA to trust it with.
func conversion(crd Applied) []Gate {
	backend := *crd.Defines.Conversion
	gates := []Gate{{Subject: crd.Ref, probe: true, reaches: backend, check: backend.reached}}
	if crd.Fresh {
		gates = append(gates, conversionTrust(crd))
	}
	return gates
}

func conversionTrust(crd Applied) Gate {
	return Gate{Subject: crd.Ref, probe: true, check: func(ctx context.Context, view *kube.View) (Status, error) {
		if _, err := view.Object(ctx, crd.Ref); err != nil {
			return Status{}, err
		}
		whole, err := view.Get(ctx, crd.Ref)
		if err != nil {
			return Status{}, err
		}
		bundle, _, _ := unstructured.NestedString(whole.Object, "spec", "conversion", "webhook", "clientConfig", "caBundle")
		if bundle == "" {
			return pending("its conversion webhook has no CA bundle"), nil
		}
		return ready(), nil
	}}
}
