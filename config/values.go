package config

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/stackctl/stackctl/internal/redact/pattern"
)

// Values are Helm values. Integers are int64, and a nil value deletes a key.
type Values = map[string]any

// ParseValues reads a values file as strictly as a config. Name is used in errors.
func ParseValues(name string, data []byte) (Values, error) {
	problems := newProblems(name)
	values := parseValues(problems, name, data)
	if err := problems.err(); err != nil {
		return nil, err
	}
	return values, nil
}

func parseValues(p *problems, name string, data []byte) Values {
	d := &document{problems: p, file: name}
	root := d.parse(data)
	if root == nil || isNull(root) || !d.expect(root, "", yaml.MappingNode) {
		return Values{}
	}
	return d.values(root, "")
}

// Merge lays over on base: maps merge, lists replace and nulls are kept.
// The result shares no map or list of values with either.
func Merge(base, over Values) Values {
	merged := make(Values, len(base)+len(over))
	for key, value := range base {
		if _, replaced := over[key]; !replaced {
			merged[key] = clone(value)
		}
	}
	for key, value := range over {
		if inner, ok := value.(Values); ok {
			below, _ := base[key].(Values)
			merged[key] = Merge(below, inner)
		} else {
			merged[key] = clone(value)
		}
	}
	return merged
}

func clone(value any) any {
	switch value := value.(type) {
	case Values:
		return Merge(value, nil)
	case []any:
		list := make([]any, len(value))
		for i := range value {
			list[i] = clone(value[i])
		}
		return list
	}
	return value
}

func (d *document) values(mapping *yaml.Node, key string) Values {
	values := make(Values, len(mapping.Content)/2)
	for name, value := range entries(mapping) {
		values[name.Value] = d.value(value, child(key, name.Value))
	}
	return values
}

func (d *document) value(node *yaml.Node, key string) any {
	switch node.Kind {
	case yaml.MappingNode:
		return d.values(node, key)
	case yaml.SequenceNode:
		list := make([]any, len(node.Content))
		for i, inner := range node.Content {
			list[i] = d.value(inner, item(key, i))
		}
		return list
	}
	value, exact := scalar(node)
	switch {
	case exact:
	case pattern.SecretName(key):
		d.fail(node, key, "YAML does not read this as text; put it in quotes")
	case value == nil:
		d.fail(node, key, "%s does not fit a number; write %q for the text", node.Value, node.Value)
	default:
		d.fail(node, key, "%s is ambiguous: write %q for the text, or %v", node.Value, node.Value, value)
	}
	return value
}

// scalar returns the value that Helm would read, and whether a template prints that as it was typed.
func scalar(node *yaml.Node) (value any, exact bool) {
	switch node.ShortTag() {
	case "!!null":
		return nil, true
	case "!!bool":
		return strings.EqualFold(node.Value, "true"), true
	case "!!int", "!!float":
		if whole, err := strconv.ParseInt(node.Value, 0, 64); err == nil {
			return whole, strconv.FormatInt(whole, 10) == node.Value
		}
		number, err := strconv.ParseFloat(node.Value, 64)
		if err != nil || math.IsNaN(number) || math.Abs(number) >= math.MaxInt64 {
			return nil, false
		}
		if number == math.Trunc(number) {
			return int64(number), false
		}
		return number, fmt.Sprint(number) == node.Value
	}
	if node.Style == 0 {
		switch node.Value {
		case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON":
			return true, false
		case "n", "N", "no", "No", "NO", "off", "Off", "OFF":
			return false, false
		}
	}
	return node.Value, true
}
