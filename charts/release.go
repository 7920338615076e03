package charts

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/releaseutil"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
)

// Helm's marks of ownership.
const (
	managedByLabel      = "app.kubernetes.io/managed-by"
	nameAnnotation      = "meta.helm.sh/release-name"
	namespaceAnnotation = "meta.helm.sh/release-namespace"
	policyAnnotation    = "helm.sh/resource-policy"
)

// Release is one revision of a release, rendered or read back.
type Release struct {
	// CRDs are applied apart from the release, which never holds or deletes them.
	CRDs    []manifests.Object
	Objects []manifests.Object
	Hooks   []Hook

	record *release.Release
}

// Version is the chart's version.
func (r *Release) Version() string { return r.record.Chart.Metadata.Version }

// Values are the values that the release was given.
func (r *Release) Values() config.Values { return r.record.Config }

// All lists the CRDs, the objects and the hooks.
func (r *Release) All() []manifests.Object {
	all := slices.Concat(r.CRDs, r.Objects)
	for _, hook := range r.Hooks {
		all = append(all, hook.Object)
	}
	return all
}

// fill sorts rendered files into CRDs, objects and hooks, and writes the record's text.
func (r *Release) fill(files map[string]string, patches []config.Patch) error {
	type origin struct{ file, text string }
	origins := map[manifests.Object]origin{}
	var objects []manifests.Object
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if strings.HasSuffix(name, "NOTES.txt") || strings.TrimSpace(files[name]) == "" {
			continue
		}
		documents, err := manifests.Documents([]byte(files[name]))
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		for _, document := range documents {
			origins[document.Object] = origin{name, string(document.Text)}
			objects = append(objects, document.Object)
		}
	}
	objects, err := manifests.Patch(objects, patches)
	if err != nil {
		return err
	}
	// helm rollback creates objects in the manifest's order.
	rank := func(object manifests.Object) uint {
		return uint(slices.Index(releaseutil.InstallOrder, object.GetKind()))
	}
	slices.SortStableFunc(objects, func(a, b manifests.Object) int { return cmp.Compare(rank(a), rank(b)) })
	var manifest strings.Builder
	for _, object := range objects {
		if kube.RefOf(object).Is("CustomResourceDefinition") {
			r.CRDs = append(r.CRDs, object)
			continue
		}
		from, unpatched := origins[object]
		if !unpatched {
			text, err := manifests.Encode([]manifests.Object{object})
			if err != nil {
				return err
			}
			from = origin{"patched", strings.TrimPrefix(string(text), "---\n")}
		}
		if object.GetAnnotations()[release.HookAnnotation] == "" {
			fmt.Fprintf(&manifest, "---\n# Source: %s\n%s\n", from.file, strings.TrimSuffix(from.text, "\n"))
			r.add(object)
		} else {
			hook := newHook(object, from.file, from.text)
			r.Hooks, r.record.Hooks = append(r.Hooks, hook), append(r.record.Hooks, hook.record)
		}
	}
	r.record.Manifest = manifest.String()
	return nil
}

// add marks an object as Helm does when it applies one.
func (r *Release) add(object manifests.Object) {
	manifests.SetMetadata(object, "labels", managedByLabel, "Helm")
	manifests.SetMetadata(object, "annotations", nameAnnotation, r.record.Name)
	manifests.SetMetadata(object, "annotations", namespaceAnnotation, r.record.Namespace)
	r.Objects = append(r.Objects, object)
}

func fromRecord(record *release.Release) (*Release, error) {
	r := &Release{record: record}
	objects, err := manifests.Decode([]byte(record.Manifest))
	if err != nil {
		return nil, err
	}
	for _, object := range objects {
		if !kube.RefOf(object).Is("CustomResourceDefinition") {
			r.add(object)
		}
	}
	for _, hook := range record.Hooks {
		objects, err := manifests.Decode([]byte(hook.Manifest))
		if err != nil {
			return nil, err
		}
		for _, object := range objects {
			r.Hooks = append(r.Hooks, Hook{Object: object, record: hook})
		}
	}
	return r, nil
}

// Owner returns the release, as namespace/name, that an object's annotations say it belongs to.
func Owner(annotations map[string]string) string {
	if annotations[nameAnnotation] == "" {
		return ""
	}
	return annotations[namespaceAnnotation] + "/" + annotations[nameAnnotation]
}

// AsksToBeKept reports whether an object's annotations tell Helm never to delete it.
func AsksToBeKept(annotations map[string]string) bool { return annotations[policyAnnotation] == "keep" }
