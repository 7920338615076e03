package atmosphere

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/google/go-jsonnet"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/source"
	"github.com/stackctl/stackctl/stack/spec"
)

// monitoringFiles holds Atmosphere's dashboards and alert rules in its source.
const monitoringFiles = "roles/kube_prometheus_stack/files/"

// pinnedContentStep applies objects that depend on nothing but Atmosphere's source,
// so an unchanged run never builds them.
func pinnedContentStep(name string, build func(files fs.FS) ([]*unstructured.Unstructured, error)) spec.Step {
	fromSource := func(ctx context.Context, env *spec.Env) ([]*unstructured.Unstructured, error) {
		files, err := env.Sources.FS(ctx, source.Atmosphere)
		if err != nil {
			return nil, err
		}
		return build(files)
	}
	step := builtStep(name, monitoringNamespace, fromSource)
	step.Manifests.Inputs = func(*spec.Env) []string { return []string{name} }
	return step
}

func dashboardsStep() spec.Step {
	return pinnedContentStep("dashboards", func(files fs.FS) ([]*unstructured.Unstructured, error) {
		entries, err := fs.ReadDir(files, monitoringFiles+"dashboards")
		if err != nil {
			return nil, fmt.Errorf("list the dashboards: %w", err)
		}
		var objects []*unstructured.Unstructured
		for _, entry := range entries {
			dashboard, err := fs.ReadFile(files, monitoringFiles+"dashboards/"+entry.Name())
			if err != nil {
				return nil, fmt.Errorf("read a dashboard: %w", err)
			}
			name := prometheusStack + "-dashboard-" + strings.TrimSuffix(entry.Name(), ".json")
			holder := textConfigMap(monitoringNamespace, name, config.Values{entry.Name(): strings.TrimSpace(string(dashboard))})
			objects = append(objects, labelled(holder, map[string]string{"grafana_dashboard": "1"}))
		}
		return objects, nil
	})
}

func alertRulesStep() spec.Step {
	return pinnedContentStep("alert-rules", func(files fs.FS) ([]*unstructured.Unstructured, error) {
		vm := jsonnet.MakeVM()
		vm.Importer(&sourceImporter{files: files, read: map[string]jsonnet.Contents{}})
		text, err := vm.EvaluateFile(monitoringFiles + "jsonnet/rules.jsonnet")
		if err != nil {
			return nil, fmt.Errorf("evaluate the alert rules: %w", err)
		}
		var sets map[string]struct{ Groups []any }
		if err := json.Unmarshal([]byte(text), &sets); err != nil {
			return nil, fmt.Errorf("read the alert rules: %w", err)
		}
		var objects []*unstructured.Unstructured
		for _, name := range slices.Sorted(maps.Keys(sets)) {
			objects = append(objects, prometheusRule(name, sets[name].Groups))
		}
		return objects, nil
	})
}

// prometheusRule carries the label by which the stack's Prometheus selects its rules.
func prometheusRule(name string, groups []any) *unstructured.Unstructured {
	rule := object("monitoring.coreos.com/v1", "PrometheusRule", monitoringNamespace, prometheusStack+"-"+name,
		valueAt("spec.groups", groups))
	return labelled(rule, map[string]string{"app": prometheusStack, "release": prometheusStack})
}

// sourceImporter resolves Jsonnet imports inside a pinned source.
type sourceImporter struct {
	files fs.FS
	read  map[string]jsonnet.Contents // Jsonnet requires the same Contents for each import of a file
}

func (i *sourceImporter) Import(from, imported string) (jsonnet.Contents, string, error) {
	name := path.Join(path.Dir(from), imported)
	if _, ok := i.read[name]; !ok {
		data, err := fs.ReadFile(i.files, name)
		if err != nil {
			return jsonnet.Contents{}, "", err
		}
		i.read[name] = jsonnet.MakeContentsRaw(data)
	}
	return i.read[name], name, nil
}
