package manifests

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/kube"
)

// fieldSet is a manager's fields in the form FieldsV1. Its keys are "f:NAME" in a map, "k:KEYS" or "v:VALUE" in
// a list, and "." for the thing itself.
type fieldSet map[string]fieldSet

// installs reports whether a manager writes whole objects from files, so that a field that the file has lost must go.
func installs(manager string) bool {
	return manager == kube.FieldManager || manager == kube.HelmManager || manager == "kubectl-client-side-apply"
}

// dropFormerFields removes from object what an installer wrote to live and wanted lacks, and reports whether there
// was any. Server-side apply leaves such a field if it came by another kind of write, or has a second manager.
func dropFormerFields(object, live, wanted Object) (dropped bool) {
	installed, all := fieldSet{}, fieldSet{}
	for _, entry := range live.GetManagedFields() {
		var written fieldSet
		if entry.FieldsV1 == nil || json.Unmarshal(entry.FieldsV1.GetRawBytes(), &written) != nil {
			continue
		}
		all.add(written)
		if installs(entry.Manager) && entry.Subresource == "" {
			installed.add(written)
		}
	}
	return installed.dropFromMap(object.Object, wanted.Object, all)
}

func (s fieldSet) add(other fieldSet) {
	for key, inner := range other {
		if s[key] == nil {
			s[key] = fieldSet{}
		}
		s[key].add(inner)
	}
}

// dropFromMap goes by all, the fields of every manager, to tell what is written only as a whole.
func (s fieldSet) dropFromMap(fields, wanted map[string]any, all fieldSet) (dropped bool) {
	for name, value := range fields {
		inner, written := s["f:"+name]
		if !written {
			continue
		}
		isWanted, isWhole := wanted[name] != nil, len(all["f:"+name]) == 0
		switch value := value.(type) {
		case map[string]any:
			wantedFields, _ := wanted[name].(map[string]any)
			dropped = inner.dropFromMap(value, wantedFields, all["f:"+name]) || dropped
			if isWhole && len(wantedFields) > 0 {
				// A map that is written as a whole, such as a node selector, is not merged.
				fields[name] = map[string]any{}
			}
			isWhole = isWhole || len(value) == 0
		case []any:
			wantedItems, _ := wanted[name].([]any)
			left, lostAny := inner.dropFromList(value, wantedItems, all["f:"+name])
			fields[name], dropped, isWhole = left, dropped || lostAny, isWhole || len(left) == 0
		}
		if isWhole && !isWanted {
			delete(fields, name)
			dropped = true
		}
	}
	return dropped
}

func (s fieldSet) dropFromList(items, wanted []any, all fieldSet) (left []any, dropped bool) {
	left = items
	for selector, inner := range s {
		at, wantedAt := indexOf(left, selector), indexOf(wanted, selector)
		switch {
		case at < 0:
		case wantedAt < 0:
			left, dropped = slices.Delete(left, at, at+1), true
		default:
			fields, _ := left[at].(map[string]any)
			wantedFields, _ := wanted[wantedAt].(map[string]any)
			dropped = inner.dropFromMap(fields, wantedFields, all[selector]) || dropped
		}
	}
	return left, dropped
}

// indexOf finds the item that a key of a fieldSet selects. A port that names no protocol has the default, TCP.
func indexOf(items []any, selector string) int {
	form, text, _ := strings.Cut(selector, ":")
	var selected any
	if form != "k" && form != "v" || json.Unmarshal([]byte(text), &selected) != nil {
		return -1
	}
	return slices.IndexFunc(items, func(item any) bool {
		keys, isKeyed := selected.(map[string]any)
		fields, _ := item.(map[string]any)
		for name, value := range keys {
			defaulted := fields[name] == nil && (value == "TCP" || value == "")
			if !defaulted && fmt.Sprint(fields[name]) != fmt.Sprint(value) {
				return false
			}
		}
		return isKeyed || fmt.Sprint(item) == fmt.Sprint(selected)
	})
}

// dropRefusedFields removes from object the fields that the server's refusal names, unless they are wanted.
func dropRefusedFields(object, wanted Object, refusal error) {
	var status apierrors.APIStatus
	if !errors.As(refusal, &status) || status.Status().Details == nil {
		return
	}
	for _, cause := range status.Status().Details.Causes {
		path := strings.Split(cause.Field, ".")
		if _, isWanted, _ := unstructured.NestedFieldNoCopy(wanted.Object, path...); !isWanted {
			unstructured.RemoveNestedField(object.Object, path...)
		}
	}
}
