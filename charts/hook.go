package charts

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/release"

	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
)

// Hook is an object that is made at a point in a release's life.
type Hook struct {
	Object manifests.Object
	record *release.Hook
}

func newHook(object manifests.Object, file, text string) Hook {
	annotations := object.GetAnnotations()
	record := &release.Hook{
		Name: object.GetName(), Kind: object.GetKind(), Path: file, Manifest: text,
		Events:         listed[release.HookEvent](strings.ReplaceAll(annotations[release.HookAnnotation], "test-success", "test")),
		DeletePolicies: listed[release.HookDeletePolicy](annotations[release.HookDeleteAnnotation]),
	}
	// Helm too takes a weight that is no number for zero.
	record.Weight, _ = strconv.Atoi(annotations[release.HookWeightAnnotation])
	return Hook{Object: object, record: record}
}

func listed[T ~string](text string) (items []T) {
	for item := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return r == ',' || r == ' ' }) {
		items = append(items, T(item))
	}
	return items
}

// Ref names the hook's object.
func (h Hook) Ref() kube.Ref { return kube.RefOf(h.Object) }

func (h Hook) deletedOn(policy release.HookDeletePolicy) bool {
	return slices.Contains(h.record.DeletePolicies, policy)
}

// Deploys reports whether the hook runs on an install or an upgrade, rather than on a test or a removal.
func (h Hook) Deploys() bool {
	return slices.ContainsFunc(h.record.Events, func(event release.HookEvent) bool {
		return strings.HasSuffix(string(event), string(Install)) || strings.HasSuffix(string(event), string(Upgrade))
	})
}

// Lasts reports whether the hook's object stays once the release is deployed.
func (h Hook) Lasts() bool {
	spec, _ := h.Object.Object["spec"].(map[string]any)
	return h.Deploys() && !h.deletedOn(release.HookSucceeded) && spec["ttlSecondsAfterFinished"] == nil && h.Object.GetName() != ""
}

// holdsData reports whether replacing the hook's object would lose what was put in it since, such as Keystone's keys.
func (h Hook) holdsData() bool {
	if !h.Ref().Is("Secret") {
		return manifests.HoldsData(h.Ref())
	}
	for _, text := range manifests.Texts(h.Object) {
		if text != "" {
			return false
		}
	}
	return true
}

// Before lists, in Helm's order, the hooks that run before an action's objects are written.
func (r *Release) Before(action Action) []Hook { return r.hooksOn("pre-" + action) }

// After lists those that run afterwards.
func (r *Release) After(action Action) []Hook { return r.hooksOn("post-" + action) }

func (r *Release) hooksOn(event Action) []Hook {
	hooks := slices.DeleteFunc(slices.Clone(r.Hooks), func(hook Hook) bool { return !slices.Contains(hook.record.Events, release.HookEvent(event)) })
	slices.SortStableFunc(hooks, func(a, b Hook) int {
		return cmp.Or(a.record.Weight-b.record.Weight, strings.Compare(a.record.Name, b.record.Name))
	})
	return hooks
}
