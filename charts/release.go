package charts

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sort"
	"strings"

	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/releaseutil"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
)

// Release is one revision of a release, rendered or read back.
type Release struct {
	// CRDs are applied apart from the release, which never holds or deletes them.
	CRDs    []manifests.Object
	Objects []manifests.Object
	hooks   []hook

	record *release.Release
	// sight is the digest of what the chart saw of the cluster, and random says that it may make random values.
	sight  string
	random bool
}

// Version is the chart's version.
func (r *Release) Version() string { return r.record.Chart.Metadata.Version }

// Values are the values that the release was given.
func (r *Release) Values() config.Values { return r.record.Config }

func (r *Release) name() string { return r.record.Namespace + "/" + r.record.Name }

// all lists the objects and the hooks.
func (r *Release) all() []manifests.Object {
	all := slices.Clone(r.Objects)
	for _, hook := range r.hooks {
		all = append(all, hook.object)
	}
	return all
}

// fill sorts rendered files into CRDs, objects and hooks, and writes the record's text.
func (r *Release) fill(files map[string]string, patches []config.Patch) error {
	type origin struct{ file, text string }
	origins := map[manifests.Object]origin{}
	var objects []manifests.Object
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if strings.HasSuffix(name, "NOTES.txt") {
			continue
		}
		documents, err := documentsOf(files[name])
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
	texts, decoded := map[string]string{}, map[string]manifests.Object{}
	for _, object := range objects {
		if kube.RefOf(object).Is("CustomResourceDefinition") {
			r.addCRD(object)
			continue
		}
		from, unpatched := origins[object]
		if !unpatched {
			text, err := manifests.YAML(object)
			if err != nil {
				return err
			}
			from = origin{"patched", string(text)}
		}
		texts[from.file] += "\n---\n" + from.text
		decoded[strings.TrimSpace(from.text)] = object
	}
	return r.sort(texts, decoded)
}

// documentsOf splits a template's output as Helm does, which takes a separator without a line of its own.
func documentsOf(text string) (documents []manifests.Document, err error) {
	parts := releaseutil.SplitManifests(text)
	order := slices.Collect(maps.Keys(parts))
	sort.Sort(releaseutil.BySplitManifestsOrder(order))
	for _, part := range order {
		found, err := manifests.Documents([]byte(parts[part] + "\n"))
		if err != nil {
			return nil, err
		}
		documents = append(documents, found...)
	}
	return documents, nil
}

// sort has Helm tell hooks from objects, and put both in its order. decoded holds each document by its text.
func (r *Release) sort(files map[string]string, decoded map[string]manifests.Object) error {
	hooks, objects, err := releaseutil.SortManifests(files, nil, releaseutil.InstallOrder)
	if err != nil {
		return err
	}
	var manifest strings.Builder
	for _, sorted := range objects {
		fmt.Fprintf(&manifest, "---\n# Source: %s\n%s\n", sorted.Name, sorted.Content)
		r.add(decoded[sorted.Content])
	}
	for _, record := range hooks {
		r.hooks = append(r.hooks, hook{object: decoded[record.Manifest], record: record})
	}
	r.record.Manifest, r.record.Hooks = manifest.String(), hooks
	return nil
}

// add marks an object as Helm does when it applies one.
func (r *Release) add(object manifests.Object) {
	manifests.MarkReleased(object, r.name())
	r.Objects = append(r.Objects, object)
}

// addCRD marks a templated CRD so that helm upgrade takes it for the release's, and helm rollback,
// which would find it in no revision of ours, does not delete it with all its objects.
func (r *Release) addCRD(crd manifests.Object) {
	manifests.MarkReleased(crd, r.name())
	manifests.MarkKept(crd)
	r.CRDs = append(r.CRDs, crd)
}

func fromRecord(record *release.Release) (*Release, error) {
	r := &Release{record: record}
	documents, err := documentsOf(record.Manifest)
	if err != nil {
		return nil, err
	}
	for _, document := range documents {
		if !kube.RefOf(document.Object).Is("CustomResourceDefinition") {
			r.add(document.Object)
		}
	}
	for _, stored := range record.Hooks {
		if documents, err = documentsOf(stored.Manifest); err != nil {
			return nil, err
		}
		for _, document := range documents {
			if !kube.RefOf(document.Object).Is("CustomResourceDefinition") {
				r.hooks = append(r.hooks, hook{object: document.Object, record: stored})
			}
		}
	}
	return r, nil
}

// matches reports whether the release holds what two renderings of one chart do, wherever those agree.
func (r *Release) matches(one, other *Release) bool {
	byName := func(release *Release) map[string]any {
		objects := map[string]any{}
		for _, object := range release.all() {
			objects[kube.RefOf(object).String()] = object.Object
		}
		return objects
	}
	return sameButForChance(byName(r), byName(one), byName(other))
}

func sameButForChance(stored, one, other any) bool {
	if reflect.DeepEqual(one, other) {
		return reflect.DeepEqual(stored, one)
	}
	switch one := one.(type) {
	case map[string]any:
		stored, _ := stored.(map[string]any)
		other, _ := other.(map[string]any)
		for name, value := range one {
			if !sameButForChance(stored[name], value, other[name]) {
				return false
			}
		}
		return len(stored) == len(one)
	case []any:
		stored, _ := stored.([]any)
		other, _ := other.([]any)
		if len(other) != len(one) {
			return true
		}
		for i := range min(len(stored), len(one)) {
			if !sameButForChance(stored[i], one[i], other[i]) {
				return false
			}
		}
		return len(stored) == len(one)
	}
	return true
}
