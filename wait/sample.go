package wait

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/kube"
)

// fill gives a sample the least that its kind's validation asks for.
func (s *sampler) fill(
	ctx context.Context, view *kube.View, sample *unstructured.Unstructured, resource kube.Resource,
) error {
	spec, known := s.specs[resource]
	if !known {
		spec = builtInSpec(resource.Kind)
	}
	if !known && kube.CustomGroup(resource.Group) {
		crd, err := view.Get(ctx, kube.CRD(resource.GroupResource().String()))
		if err != nil {
			if kube.Absent(err) {
				return nil
			}
			return err
		}
		for _, version := range VersionsOf(crd) {
			schema, found, _ := unstructured.NestedMap(version, "schema", "openAPIV3Schema", "properties", "spec")
			if found && version["name"] == resource.Version {
				spec = minimal(schema)
			}
		}
		if s.specs == nil {
			s.specs = map[kube.Resource]any{}
		}
		s.specs[resource] = spec
	}
	if spec != nil {
		sample.Object["spec"] = spec
	}
	return nil
}

func builtInSpec(kind string) any {
	type fields = map[string]any
	pod := fields{"containers": []any{fields{"name": "probe", "image": "probe"}}}
	selector := fields{"app": "stackctl-probe"}
	switch kind {
	case "Pod":
		return pod
	case "Deployment", "StatefulSet", "DaemonSet":
		return fields{
			"selector": fields{"matchLabels": selector},
			"template": fields{"metadata": fields{"labels": selector}, "spec": pod},
		}
	case "Service":
		return fields{"clusterIP": "None"}
	case "Ingress":
		return fields{"rules": []any{fields{"host": "stackctl-probe.invalid"}}}
	}
	return nil
}

// minimal returns a value with only what an OpenAPI schema requires.
func minimal(schema map[string]any) any {
	if choices, _ := schema["enum"].([]any); len(choices) > 0 {
		return choices[0]
	}
	least := func(bound string) int {
		number, _ := schema[bound].(int64)
		return int(number)
	}
	switch schema["type"] {
	case "object":
		return minimalObject(schema, least("minProperties"))
	case "array":
		items, _ := schema["items"].(map[string]any)
		return slices.Repeat([]any{minimal(items)}, max(least("minItems"), 1))
	case "string":
		if schema["format"] == "byte" {
			return "cHJvYmU="
		}
		pattern, _ := schema["pattern"].(string)
		return matching(pattern, "probe"+strings.Repeat("x", max(least("minLength")-len("probe"), 0)))
	case "boolean":
		return false
	}
	return int64(max(least("minimum"), 1))
}

func minimalObject(schema map[string]any, least int) map[string]any {
	properties, _ := schema["properties"].(map[string]any)
	required, _ := schema["required"].([]any)
	value := map[string]any{}
	var plain, nested []string
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		switch property, _ := properties[name].(map[string]any); {
		case slices.Contains(required, any(name)):
			value[name] = minimal(property)
		case property["type"] == "object" || property["type"] == "array":
			nested = append(nested, name)
		default:
			plain = append(plain, name)
		}
	}
	// Of the optional ones, a plain value is the least likely to break some other rule.
	for _, name := range slices.Concat(plain, nested) {
		if len(value) < least {
			property, _ := properties[name].(map[string]any)
			value[name] = minimal(property)
		}
	}
	if entry, isMap := schema["additionalProperties"].(map[string]any); isMap {
		for len(value) < least {
			value[fmt.Sprint("probe", len(value))] = minimal(entry)
		}
	}
	return value
}
