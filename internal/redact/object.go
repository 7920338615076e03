package redact

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/internal/redact/pattern"
	"github.com/stackctl/stackctl/kube"
)

// Object returns a masked copy of an object. A Secret keeps only its keys.
func (r *Redactor) Object(object *unstructured.Unstructured) *unstructured.Unstructured {
	m, ref := r.matcher(), kube.RefOf(object)
	mask := m.maskField
	if ref.Is("CustomResourceDefinition") {
		// A schema is prose and field names.
		mask = func(_ field, text string) string { return m.maskDistinct(text) }
	}
	fields, _ := rewrite(object.Object, field{}, mask).(map[string]any)
	if ref.Is("Secret") {
		unstructured.RemoveNestedField(fields, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
		for _, name := range []string{"data", "stringData"} {
			data, _ := fields[name].(map[string]any)
			for key := range data {
				data[key] = Mask
			}
		}
	}
	return &unstructured.Unstructured{Object: fields}
}

func (m *matcher) maskField(at field, text string) string {
	switch {
	// This covers a password that is too short to be masked by its value.
	case at.parent == "env" && pattern.SecretName(at.name) && !pattern.ReferenceName(at.name) &&
		!pattern.Placeholder(text):
		return Mask
	case at.identifies():
		return m.maskDistinct(text)
	}
	return m.mask(text)
}
