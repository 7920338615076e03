//go:build upstream

package upstream

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
)

// liveCluster reads any kind of object.
type liveCluster struct {
	client dynamic.Interface
	mapper meta.RESTMapper
}

func connect(t *testing.T, config *rest.Config) liveCluster {
	t.Helper()
	config = rest.CopyConfig(config)
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	client, err := dynamic.NewForConfig(config)
	check(t, err)
	groups, err := restmapper.GetAPIGroupResources(discovery.NewDiscoveryClientForConfigOrDie(config))
	check(t, err)
	return liveCluster{client, restmapper.NewDiscoveryRESTMapper(groups)}
}

// get returns nil if there is no such object. It ignores the namespace for a cluster-wide kind.
func (c liveCluster) get(t *testing.T, kind schema.GroupVersionKind, namespace, name string) *unstructured.Unstructured {
	t.Helper()
	mapping, err := c.mapper.RESTMapping(kind.GroupKind(), kind.Version)
	if meta.IsNoMatchError(err) {
		return nil
	}
	check(t, err)
	if mapping.Scope.Name() == meta.RESTScopeNameRoot {
		namespace = ""
	}
	object, err := c.client.Resource(mapping.Resource).Namespace(namespace).Get(t.Context(), name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	}
	check(t, err)
	return object
}

// installedCloud reads from the cluster each object that the stack declares or the reference lists, and asks helm for the releases.
func (i install) installedCloud(t *testing.T, live liveCluster) cloud {
	t.Helper()
	ours := cloud{releases: map[string]release{}, objects: map[string]member{}}
	record := func(kind schema.GroupVersionKind, namespace, name, hookOf string) {
		if object := live.get(t, kind, namespace, name); object != nil {
			owner := cmp.Or(hookOf, object.GetAnnotations()["meta.helm.sh/release-name"], "-")
			ours.objects[keyOf(object)] = member{release: owner, content: settled(object.Object)}
		}
	}
	for _, row := range referenceRows(t, "inventory.tsv") {
		record(schema.FromAPIVersionAndKind(row[2], row[3]), row[4], row[5], "")
	}
	for _, stage := range i.stages {
		for _, step := range i.render(t, stage) {
			for _, object := range step.Objects {
				if ttl, _, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "ttlSecondsAfterFinished"); ttl != nil {
					continue // whether it is still there depends on how fast the install was
				}
				var hookOf string // Helm leaves no mark of its release on a hook
				if object.GetAnnotations()["helm.sh/hook"] != "" {
					hookOf = step.Step.Chart.Release
				}
				record(object.GroupVersionKind(), cmp.Or(object.GetNamespace(), step.Step.Namespace()), object.GetName(), hookOf)
			}
		}
	}
	for _, listed := range i.helmList(t) {
		var values map[string]any
		i.helm(t, &values, "get", "values", listed.Name, "--namespace", listed.Namespace)
		ours.releases[listed.Name] = release{chart: listed.Namespace + " " + listed.Chart, values: values}
	}
	return ours
}

// missingFromTimeline lists the Services and API versions that Atmosphere's logged installs had and ours lacks.
func (i install) missingFromTimeline(t *testing.T, live liveCluster) (missing []difference) {
	t.Helper()
	groups, err := discovery.NewDiscoveryClientForConfigOrDie(i.sandbox.Config).ServerGroups()
	check(t, err)
	for _, row := range referenceRows(t, "timeline.tsv") {
		event, name := row[0], row[1]
		namespace, service, _ := strings.Cut(name, "/")
		if event == "api" && !slices.Contains(metav1.ExtractGroupVersions(groups), name) ||
			event == "service" && live.get(t, schema.GroupVersionKind{Version: "v1", Kind: "Service"}, namespace, service) == nil {
			missing = append(missing, difference{event + " " + name + " missing", "Atmosphere's timeline has it"})
		}
	}
	return missing
}

func (i install) requireParity(t *testing.T) {
	theirs, live := referenceCloud(t), connect(t, i.sandbox.Config)
	differences := append(compare(theirs, i.installedCloud(t, live)), i.missingFromTimeline(t, live)...)
	t.Logf("compared %d releases and %d objects: %d differences", len(theirs.releases), len(theirs.objects), len(differences))
	for _, pattern := range requireDeliberate(t, differences) {
		t.Errorf("%q is listed as deliberate, but there is no such difference", pattern)
	}
}
