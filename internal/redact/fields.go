package redact

import (
	"slices"
	"strconv"
	"strings"
)

// field says where a scalar of decoded data stands.
type field struct {
	// name is its key, or the variable or flag that it is the value of.
	name string
	// parent is the key of the map that holds it.
	parent string
	// isKey is set if the scalar is itself a key.
	isKey bool
}

// rewrite returns a copy of decoded data with each key, string and number passed through change.
func rewrite(value any, at field, change func(field, string) string) any {
	switch value := value.(type) {
	case map[string]any:
		copied := make(map[string]any, len(value))
		variable, isVariable := value["name"].(string)
		for key, item := range value {
			inner := field{name: key, parent: at.name}
			if isVariable && key == "value" {
				inner.name = variable
			}
			copied[change(field{isKey: true}, key)] = rewrite(item, inner, change)
		}
		return copied
	case []any:
		copied := make([]any, len(value))
		next := at
		for i, item := range value {
			text, _ := item.(string)
			if strings.HasPrefix(text, "-") {
				next = at
			}
			copied[i], next = rewrite(item, next, change), at
			if strings.HasPrefix(text, "--") && !strings.ContainsAny(text, "= ") {
				next = field{name: text, parent: at.name}
			}
		}
		return copied
	case string:
		return change(at, value)
	}
	// A template may leave a password of digits unquoted.
	text := numberText(value)
	if len(text) >= shortest && change(at, text) != text {
		return Mask
	}
	return value
}

func numberText(value any) string {
	switch value := value.(type) {
	case int:
		return strconv.Itoa(value)
	case int64:
		return strconv.FormatInt(value, 10)
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return ""
}

// identifies reports whether the field names something, as opposed to carrying a program's input.
func (f field) identifies() bool {
	switch f.parent {
	case "labels", "matchLabels", "selector", "nodeSelector":
		return true
	case "data", "env", "args", "command":
		return f.name == "name" && f.parent == "env"
	}
	switch f.name {
	case "apiVersion", "kind", "name", "namespace", "image", "key", "type", "apiGroups", "resources", "verbs":
		return true
	}
	suffixes := []string{"Name", "Names", "-name", "-namespace"}
	return f.isKey || slices.ContainsFunc(suffixes, func(end string) bool { return strings.HasSuffix(f.name, end) })
}
