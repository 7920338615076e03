package charts

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chartutil"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
)

// sight is what one rendering sees of the cluster: its capabilities, and the answers to lookup.
type sight struct {
	ctx context.Context
	// cluster is nil for a chart that is told only of Kubernetes' stable APIs.
	cluster *kube.Client
	dice    *dice
	// own are the chart's packaged CRDs, which Helm installs before it renders.
	own manifests.Definitions

	facts []string
	found []map[string]any
}

func (s *sight) capabilities(request Request) (*chartutil.Capabilities, error) {
	version, err := chartutil.ParseKubeVersion(request.KubeVersion)
	if err != nil {
		return nil, err
	}
	var apis []string
	if s.cluster == nil {
		apis = slices.Concat(stableAPIs(), request.APIVersions)
	} else if apis, err = s.cluster.APIVersions(); err != nil {
		return nil, err
	}
	for _, kind := range s.own {
		for _, served := range kind.Versions {
			apis = append(apis, kind.Group+"/"+served, kind.Group+"/"+served+"/"+kind.Kind)
		}
	}
	slices.Sort(apis)
	apis = slices.Compact(apis)
	s.facts = append([]string{request.KubeVersion}, apis...)
	helm := chartutil.DefaultCapabilities.HelmVersion
	return &chartutil.Capabilities{KubeVersion: *version, APIVersions: apis, HelmVersion: helm}, nil
}

// stableAPIs lists Kubernetes' own stable group versions and their kinds. Helm's default
// list has no kinds, and has beta versions that no supported cluster serves.
func stableAPIs() []string {
	apis := map[string]bool{"apiextensions.k8s.io/v1": true, "apiregistration.k8s.io/v1": true}
	for kind := range kube.BuiltInKinds() {
		if !strings.Contains(kind.Version, "alpha") && !strings.Contains(kind.Version, "beta") {
			apis[kind.GroupVersion().String()] = true
			apis[kind.GroupVersion().String()+"/"+kind.Kind] = true
		}
	}
	return slices.Collect(maps.Keys(apis))
}

// digest is empty if the chart saw no cluster.
func (s *sight) digest() (string, error) {
	if s.cluster == nil {
		return "", nil
	}
	return manifests.Digest(struct {
		Facts []string
		Found []map[string]any
	}{s.facts, s.found})
}

// GetClientFor serves a template's lookup function.
func (s *sight) GetClientFor(apiVersion, kind string) (dynamic.NamespaceableResourceInterface, bool, error) {
	if apiVersion == diceAPI {
		return s.dice, false, nil
	}
	wanted := schema.FromAPIVersionAndKind(apiVersion, kind)
	resource, err := s.cluster.Resolve(s.ctx, wanted)
	if errors.Is(err, kube.ErrNotServed) && s.own[wanted.GroupKind()] != nil {
		return lookup{}, false, nil
	} else if err != nil {
		return nil, false, err
	}
	return lookup{NamespaceableResourceInterface: s.cluster.Dynamic.Resource(resource.GroupVersionResource), sight: s},
		resource.Namespaced, nil
}

// lookup reads one kind, and notes what it finds. The zero value finds nothing.
type lookup struct {
	dynamic.NamespaceableResourceInterface
	sight     *sight
	namespace string
}

func (l lookup) Namespace(name string) dynamic.ResourceInterface {
	l.namespace = name
	return l
}

func (l lookup) Get(
	_ context.Context, name string, options metav1.GetOptions, _ ...string,
) (*unstructured.Unstructured, error) {
	if l.sight == nil {
		return nil, apierrors.NewNotFound(schema.GroupResource{}, name)
	}
	object, err := l.NamespaceableResourceInterface.Namespace(l.namespace).Get(l.sight.ctx, name, options)
	if err == nil {
		l.sight.note(object)
	}
	return object, err
}

func (l lookup) List(_ context.Context, options metav1.ListOptions) (*unstructured.UnstructuredList, error) {
	if l.sight == nil {
		return &unstructured.UnstructuredList{}, nil
	}
	list, err := l.NamespaceableResourceInterface.Namespace(l.namespace).List(l.sight.ctx, options)
	if err != nil {
		return nil, err
	}
	for _, object := range list.Items {
		l.sight.note(&object)
	}
	return list, nil
}

// note copies the object, since a template may change what it is given.
func (s *sight) note(object manifests.Object) {
	object = object.DeepCopy()
	object.SetResourceVersion("")
	object.SetManagedFields(nil)
	s.found = append(s.found, object.Object)
}
