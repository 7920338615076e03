package charts

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v3/pkg/release"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
)

// Request is everything that decides what a chart renders.
type Request struct {
	Name, Namespace string
	Values          config.Values
	Patches         []config.Patch
	KubeVersion     string
	// APIVersions are told to the chart beside Kubernetes' own.
	APIVersions []string
}

// Digest identifies the request with its chart. The cluster's version is left out, so
// that upgrading Kubernetes does not rerun every release's hooks.
func (r Request) Digest(chart Chart) (string, error) {
	r.KubeVersion = ""
	return manifests.Digest(struct {
		Chart string
		Request
	}{chart.Digest, r})
}

// Render renders a revision. With a cluster, the chart sees its APIs and may look objects up.
func Render(ctx context.Context, from Chart, request Request, decision Decision, live *kube.Client) (*Release, error) {
	// Helm's engine and its requests take no context, so an interrupt leaves them behind. They only read.
	var rendered *Release
	done := make(chan error, 1)
	go func() {
		var err error
		rendered, err = render(ctx, from, request, decision, live)
		done <- err
	}()
	select {
	case err := <-done:
		return rendered, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func render(ctx context.Context, from Chart, request Request, decision Decision, live *kube.Client) (*Release, error) {
	loaded, err := from.load()
	if err != nil {
		return nil, err
	}
	values, err := renderValues(loaded, request, decision, live)
	if err != nil {
		return nil, err
	}
	var files map[string]string
	if live == nil {
		files, err = engine.Render(loaded, values)
	} else {
		files, err = engine.RenderWithClientProvider(loaded, values, lookups{ctx, live})
	}
	if err != nil {
		return nil, err
	}
	for _, crd := range loaded.CRDObjects() {
		files[crd.Filename] = string(crd.File.Data)
	}
	notes := files[path.Join(loaded.Name(), "templates", "NOTES.txt")]
	// The CRDs alone would fill most of the megabyte that a stored release may take.
	loaded.Files = slices.DeleteFunc(loaded.Files, func(file *chart.File) bool { return strings.HasPrefix(file.Name, "crds/") })
	loaded.Raw = nil
	loaded.SetDependencies()
	rendered := &Release{record: &release.Release{
		Name: request.Name, Namespace: request.Namespace, Chart: loaded, Config: request.Values, Info: &release.Info{Notes: notes},
	}}
	return rendered, rendered.fill(files, request.Patches)
}

func renderValues(loaded *chart.Chart, request Request, decision Decision, live *kube.Client) (chartutil.Values, error) {
	capabilities, err := capabilitiesOf(request, live)
	if err != nil {
		return nil, err
	}
	if wanted := loaded.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, capabilities.KubeVersion.String()) {
		return nil, fmt.Errorf("chart %s needs Kubernetes %s, and the cluster runs %s", loaded.Name(), wanted, request.KubeVersion)
	}
	if err := chartutil.ProcessDependenciesWithMerge(loaded, request.Values); err != nil {
		return nil, err
	}
	options := chartutil.ReleaseOptions{
		Name: request.Name, Namespace: request.Namespace, Revision: decision.Revision,
		IsInstall: decision.Action == Install, IsUpgrade: decision.Action != Install,
	}
	values, err := chartutil.ToRenderValuesWithSchemaValidation(loaded, request.Values, options, capabilities, true)
	if err != nil {
		return nil, err
	}
	merged, _ := values["Values"].(chartutil.Values)
	dropNulls(merged, request.Values)
	floatSmallNumbers(merged.AsMap())
	if err := chartutil.ValidateAgainstSchema(loaded, merged); err != nil {
		return nil, fmt.Errorf("the values do not fit the chart's schema: %w", err)
	}
	return values, nil
}

// dropNulls deletes the nulls that Helm leaves in place for want of a default, and that would render as <no value>.
func dropNulls(merged, given config.Values) {
	for key, value := range given {
		inner, isMap := value.(config.Values)
		if value == nil && merged[key] == nil {
			delete(merged, key)
		} else if within, stillMap := merged[key].(config.Values); isMap && stillMap {
			dropNulls(within, inner)
		}
	}
}

// floatSmallNumbers makes integers floats, which is all that the helm program gives a chart: OpenStack-Helm
// prints ports with %f. From a million up they stay integers, since a float would print as 1e+06.
func floatSmallNumbers(value any) any {
	switch value := value.(type) {
	case config.Values:
		for key, inner := range value {
			value[key] = floatSmallNumbers(inner)
		}
	case []any:
		for i, inner := range value {
			value[i] = floatSmallNumbers(inner)
		}
	case int64:
		if -1e6 < value && value < 1e6 {
			return float64(value)
		}
	}
	return value
}

func capabilitiesOf(request Request, live *kube.Client) (*chartutil.Capabilities, error) {
	version, err := chartutil.ParseKubeVersion(request.KubeVersion)
	if err != nil {
		return nil, err
	}
	capabilities := &chartutil.Capabilities{KubeVersion: *version, HelmVersion: chartutil.DefaultCapabilities.HelmVersion}
	if live != nil {
		capabilities.APIVersions, err = live.APIVersions()
		return capabilities, err
	}
	capabilities.APIVersions = slices.Concat(stableAPIs(), request.APIVersions)
	return capabilities, nil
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
	return slices.Sorted(maps.Keys(apis))
}

// lookups serves a template's lookup function from the shared client.
type lookups struct {
	ctx    context.Context
	client *kube.Client
}

func (l lookups) GetClientFor(apiVersion, kind string) (dynamic.NamespaceableResourceInterface, bool, error) {
	resource, err := l.client.Resolve(l.ctx, schema.FromAPIVersionAndKind(apiVersion, kind))
	if err != nil {
		return nil, false, err
	}
	return l.client.Dynamic.Resource(resource.GroupVersionResource), resource.Namespaced, nil
}
