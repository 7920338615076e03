// Package manifests builds Kubernetes objects, compares them with the cluster, applies and prunes them.
package manifests

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	goyaml "go.yaml.in/yaml/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"
)

// Object is a Kubernetes object of any kind.
type Object = *unstructured.Unstructured

// Document is one object with the text it was read from.
type Document struct {
	Object Object
	Text   []byte
}

// Decode reads a stream of YAML documents. Empty ones are dropped and lists are flattened.
func Decode(stream []byte) ([]Object, error) {
	documents, err := Documents(stream)
	return objectsOf(documents), err
}

func objectsOf(documents []Document) []Object {
	objects := make([]Object, len(documents))
	for i, document := range documents {
		objects[i] = document.Object
	}
	return objects
}

// YAML writes one object. It skips the detour through JSON that Kubernetes' own encoder takes.
func YAML(object Object) ([]byte, error) { return goyaml.Marshal(object.Object) }

// Encode writes objects as a stream of YAML documents.
func Encode(objects []Object) ([]byte, error) {
	var stream []byte
	for _, object := range objects {
		text, err := YAML(object)
		if err != nil {
			return nil, err
		}
		stream = append(append(stream, "---\n"...), text...)
	}
	return stream, nil
}

// Documents is Decode that keeps each object's text.
func Documents(stream []byte) ([]Document, error) {
	reader := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(bytes.TrimPrefix(stream, []byte("\ufeff")))))
	var documents []Document
	for number := 1; ; number++ {
		text, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return documents, nil
		}
		if err == nil {
			documents, err = appendDocument(documents, bytes.TrimPrefix(text, []byte("---\n")))
		}
		if err != nil {
			return nil, fmt.Errorf("document %d: %w", number, err)
		}
	}
}

func appendDocument(documents []Document, text []byte) ([]Document, error) {
	encoded, err := yaml.YAMLToJSON(text)
	if err != nil {
		return nil, err
	}
	object := &unstructured.Unstructured{}
	if err := json.Unmarshal(encoded, &object.Object); err != nil {
		return nil, fmt.Errorf("not a Kubernetes object: %w", err)
	}
	return appendObject(documents, object, text)
}

func appendObject(documents []Document, object Object, text []byte) ([]Document, error) {
	switch {
	case len(object.Object) == 0:
		return documents, nil
	case isList(object):
		return appendItems(documents, object)
	case object.GetAPIVersion() == "" || object.GetKind() == "":
		return nil, fmt.Errorf("object %q has no apiVersion or no kind", object.GetName())
	case object.GetName() == "" && object.GetGenerateName() == "":
		return nil, fmt.Errorf("a %s has no metadata.name, or one that is not text", object.GetKind())
	}
	return append(documents, Document{Object: object, Text: text}), nil
}

// isList takes null items, as a template's empty range leaves them, for none.
func isList(object Object) bool {
	field, found := object.Object["items"]
	items, isArray := field.([]any)
	switch kind := object.GetKind(); {
	case field != nil && !isArray:
		return false
	case kind == "List" && object.GetAPIVersion() == "v1":
		return true
	case !found:
		return false
	case object.GetName() == "":
		return true
	default:
		// A custom resource may have a field of that name.
		return strings.HasSuffix(kind, "List") && len(items) > 0
	}
}

func appendItems(documents []Document, list Object) ([]Document, error) {
	items, _ := list.Object["items"].([]any)
	for i, item := range items {
		fields, isObject := item.(map[string]any)
		if !isObject && item != nil {
			return nil, fmt.Errorf("item %d is not a Kubernetes object", i+1)
		}
		object := &unstructured.Unstructured{Object: fields}
		// The API server leaves these out of the items of a list such as a ConfigMapList.
		if len(fields) > 0 && object.GetKind() == "" && object.GetAPIVersion() == "" {
			object.SetAPIVersion(list.GetAPIVersion())
			object.SetKind(strings.TrimSuffix(list.GetKind(), "List"))
		}
		text, err := json.Marshal(fields)
		if err == nil {
			documents, err = appendObject(documents, object, text)
		}
		if err != nil {
			return nil, fmt.Errorf("item %d: %w", i+1, err)
		}
	}
	return documents, nil
}
