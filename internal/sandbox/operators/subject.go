package operators

import (
	"context"
	"encoding/json"
	"reflect"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/stackctl/stackctl/internal/sandbox/world"
)

// fields are part of an unstructured object.
type fields = map[string]any

// subject is a custom resource during one reaction to it.
type subject struct {
	*unstructured.Unstructured
	ctx      context.Context
	world    *world.World
	view     *world.View
	resource schema.GroupVersionResource
}

func field(object *unstructured.Unstructured, path string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(object.Object, strings.Split(path, ".")...)
	return value
}

func (s *subject) text(path string) string {
	value, _ := field(s.Unstructured, path).(string)
	return value
}

func (s *subject) flag(path string) bool { return field(s.Unstructured, path) == true }

func (s *subject) count(path string, fallback int32) int32 {
	if value, isSet := field(s.Unstructured, path).(int64); isSet {
		return int32(value)
	}
	return fallback
}

// decode returns a field as a type. What is missing or does not fit stays zero.
func decode[T any](object *unstructured.Unstructured, path string) (value T) {
	if encoded, err := json.Marshal(field(object, path)); err == nil {
		_ = json.Unmarshal(encoded, &value)
	}
	return value
}

// condition keeps the transition time of an unchanged condition, so that an unchanged status is not written.
func (s *subject) condition(kind string, holds bool, reason, message string) fields {
	status := "False"
	if holds {
		status = "True"
	}
	condition := fields{
		"type": kind, "status": status, "reason": reason, "message": message,
		"lastTransitionTime": time.Now().UTC().Format(time.RFC3339),
	}
	for _, old := range decode[[]fields](s.Unstructured, "status.conditions") {
		if old["type"] == kind && old["status"] == status && old["lastTransitionTime"] != nil {
			condition["lastTransitionTime"] = old["lastTransitionTime"]
		}
	}
	return condition
}

// observed marks a status or a condition as being about the current generation.
func (s *subject) observed(part fields) fields {
	part["observedGeneration"] = s.GetGeneration()
	return part
}

func (s *subject) setStatus(status fields) error {
	current, _ := s.Object["status"].(fields)
	for name, value := range status {
		if !reflect.DeepEqual(current[name], value) {
			return s.patch(fields{"status": status}, "status")
		}
	}
	return nil
}

func (s *subject) setFinalizers(finalizers []string) error {
	return s.patch(fields{"metadata": fields{"finalizers": finalizers, "resourceVersion": s.GetResourceVersion()}})
}

func (s *subject) patch(change fields, subresource ...string) error {
	encoded, err := json.Marshal(change)
	if err != nil {
		return err
	}
	_, err = s.world.Metadata.Resource(s.resource).Namespace(s.GetNamespace()).
		Patch(s.ctx, s.GetName(), types.MergePatchType, encoded, metav1.PatchOptions{}, subresource...)
	return err
}

// owned is the metadata of an object that goes when the subject goes.
func (s *subject) owned(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Namespace: s.GetNamespace(), Name: name,
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(s, s.GroupVersionKind())},
	}
}

// beside is the metadata of an object that outlasts the subject.
func (s *subject) beside(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: s.GetNamespace(), Name: name}
}
