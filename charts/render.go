package charts

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v3/pkg/release"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
)

// Request is everything that decides what a chart renders, beside what it sees of the cluster.
type Request struct {
	Name, Namespace string
	Values          config.Values
	Patches         []config.Patch
	KubeVersion     string
	// APIVersions are told to the chart beside Kubernetes' own.
	APIVersions []string
}

// digest identifies the request with its chart. The cluster's version is left out, so
// that upgrading Kubernetes does not rerun every release's hooks.
func (r Request) digest(chart Chart) (string, error) {
	r.KubeVersion = ""
	return manifests.Digest(struct {
		Chart string
		Request
	}{chart.Digest, r})
}

// rendering is one run of Helm's engine.
type rendering struct {
	chart    Chart
	request  Request
	decision Decision
	// cluster, if set, is what the chart sees.
	cluster *kube.Client
	// dice, if set, are told of each random value, and may replace it.
	dice *dice
}

func (r rendering) run(ctx context.Context) (*Release, error) {
	// Helm's engine takes no context, so an interrupt leaves it behind. It only reads.
	var rendered *Release
	done := make(chan error, 1)
	go func() {
		var err error
		rendered, err = r.render(ctx)
		done <- err
	}()
	select {
	case err := <-done:
		return rendered, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (r rendering) render(ctx context.Context) (*Release, error) {
	loaded, err := r.chart.load()
	if err != nil {
		return nil, err
	}
	if err := chartutil.ProcessDependenciesWithMerge(loaded, r.request.Values); err != nil {
		return nil, err
	}
	rendered := &Release{random: r.cluster != nil && throwsDice(loaded)}
	if rendered.CRDs, err = packagedCRDs(loaded, r.request.Patches); err != nil {
		return nil, err
	}
	seen := &sight{ctx: ctx, cluster: r.cluster, dice: r.dice, own: manifests.DefinedBy(rendered.CRDs)}
	files, err := r.execute(loaded, seen)
	if err != nil {
		return nil, err
	}
	if rendered.sight, err = seen.digest(); err != nil {
		return nil, err
	}
	notes := path.Join(loaded.Name(), "templates", "NOTES.txt")
	rendered.record = &release.Release{
		Name: r.request.Name, Namespace: r.request.Namespace, Chart: slimmed(loaded), Config: r.request.Values,
		Info: &release.Info{Notes: files[notes]},
	}
	return rendered, rendered.fill(files, r.request.Patches)
}

func (r rendering) execute(loaded *chart.Chart, seen *sight) (map[string]string, error) {
	capabilities, err := seen.capabilities(r.request)
	if err != nil {
		return nil, err
	}
	needed := loaded.Metadata.KubeVersion
	if needed != "" && !chartutil.IsCompatibleRange(needed, capabilities.KubeVersion.String()) {
		return nil, fmt.Errorf("chart %s needs Kubernetes %s, and the cluster runs %s",
			loaded.Name(), needed, r.request.KubeVersion)
	}
	values, err := renderValues(loaded, r.request, r.decision, capabilities)
	if err != nil {
		return nil, err
	}
	if r.cluster == nil {
		return engine.Render(loaded, values)
	}
	if r.dice != nil {
		showDice(loaded)
	}
	return engine.RenderWithClientProvider(loaded, values, seen)
}

// packagedCRDs reads the folders called crds, which are no templates.
func packagedCRDs(loaded *chart.Chart, patches []config.Patch) (crds []manifests.Object, err error) {
	for _, crd := range loaded.CRDObjects() {
		objects, err := manifests.Decode(crd.File.Data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", crd.Filename, err)
		}
		crds = append(crds, objects...)
	}
	return manifests.Patch(crds, patches)
}

// slimmed leaves out the CRDs, which alone would fill most of the megabyte that a stored release may take.
func slimmed(loaded *chart.Chart) *chart.Chart {
	loaded.Files = slices.DeleteFunc(loaded.Files, func(file *chart.File) bool {
		return strings.HasPrefix(file.Name, "crds/")
	})
	loaded.Raw = nil
	loaded.SetDependencies()
	return loaded
}
