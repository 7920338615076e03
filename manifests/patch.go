package manifests

import (
	"errors"
	"fmt"
	"reflect"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/kube"
)

// mergeRules says how the lists of an object's kind merge. It is nil for a custom resource.
func mergeRules(object Object) strategicpatch.LookupPatchMeta {
	typed, err := scheme.Scheme.New(object.GroupVersionKind())
	if err != nil {
		return nil
	}
	return strategicpatch.PatchMetaFromStruct{T: reflect.TypeOf(typed).Elem()}
}

// repeatsMergeKey reports whether a list has two items that a strategic patch would take
// for one, as it would a port that is open for both TCP and UDP.
func repeatsMergeKey(object Object) bool {
	rules := mergeRules(object)
	return rules != nil && repeatsKey(object.Object, rules)
}

func repeatsKey(fields map[string]any, rules strategicpatch.LookupPatchMeta) bool {
	for name, value := range fields {
		switch value := value.(type) {
		case map[string]any:
			inner, _, err := rules.LookupPatchMetadataForStruct(name)
			if err == nil && repeatsKey(value, inner) {
				return true
			}
		case []any:
			inner, meta, err := rules.LookupPatchMetadataForSlice(name)
			if err == nil && itemsRepeatKey(value, meta.GetPatchMergeKey(), inner) {
				return true
			}
		}
	}
	return false
}

func itemsRepeatKey(items []any, mergeKey string, rules strategicpatch.LookupPatchMeta) bool {
	seen := map[string]bool{}
	for _, item := range items {
		fields, isMap := item.(map[string]any)
		key := fmt.Sprint(fields[mergeKey])
		if isMap && (mergeKey != "" && seen[key] || repeatsKey(fields, rules)) {
			return true
		}
		seen[key] = true
	}
	return false
}

// threeWay returns Helm's patch. Unlike Helm's, it takes the live object into account for custom resources too,
// and so repairs their drift; and it replaces whole the lists that cannot be merged.
func threeWay(earlier, wanted, live Object) (kube.Write, error) {
	rules := mergeRules(wanted)
	if rules == nil || repeatsKey(earlier.Object, rules) || repeatsKey(wanted.Object, rules) {
		return patchOf(types.MergePatchType, earlier, wanted, live, mergePatch)
	}
	return patchOf(types.StrategicMergePatchType, earlier, wanted, live, func(a, b, c []byte) ([]byte, error) {
		return strategicpatch.CreateThreeWayMergePatch(a, b, c, rules, true)
	})
}

// rewrite returns the patch that makes of the live object base with the wanted fields laid over it.
func rewrite(live, base, wanted Object) (write kube.Write, err error) {
	target, fields := &unstructured.Unstructured{}, wanted.DeepCopy().Object
	rules := mergeRules(wanted)
	if rules == nil || repeatsKey(base.Object, rules) || repeatsKey(fields, rules) {
		target.Object = config.Merge(base.Object, fields)
	} else {
		target.Object, err = strategicpatch.StrategicMergeMapPatchUsingLookupPatchMeta(base.Object, fields, rules)
	}
	if err != nil {
		return write, err
	}
	return patchOf(types.MergePatchType, live, target, live, mergePatch)
}

func mergePatch(earlier, wanted, live []byte) ([]byte, error) {
	return jsonmergepatch.CreateThreeWayJSONMergePatch(earlier, wanted, live)
}

func patchOf(
	kind types.PatchType, earlier, wanted, live Object, diff func(earlier, wanted, live []byte) ([]byte, error),
) (kube.Write, error) {
	earlierJSON, earlierErr := earlier.MarshalJSON()
	wantedJSON, wantedErr := wanted.MarshalJSON()
	liveJSON, liveErr := live.MarshalJSON()
	if err := errors.Join(earlierErr, wantedErr, liveErr); err != nil {
		return kube.Write{}, err
	}
	body, err := diff(earlierJSON, wantedJSON, liveJSON)
	return kube.Write{Ref: kube.RefOf(wanted), Patch: kind, Body: body}, err
}

// same reports whether two states of an object differ in nothing that anyone sets.
func same(a, b Object) bool { return reflect.DeepEqual(Essence(a), Essence(b)) }
