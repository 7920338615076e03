//go:build upstream

package upstream

import (
	"bytes"
	"context"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/source"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stack/spec"
)

// eachService tests the OpenStack-Helm charts of two configs that between them have every one, and both network backends.
func eachService(t *testing.T, test func(t *testing.T, s stack, stage spec.Stage, defaults config.Values)) {
	t.Helper()
	for _, name := range []string{referenceStack, "aio-ovn-existing"} {
		s := loadStack(t, name)
		for _, stage := range s.stages {
			chart := serviceChart(stage)
			if chart == nil {
				continue
			}
			t.Run(name+"/"+stage.Name, func(t *testing.T) {
				files, err := s.Cache().FS(t.Context(), chart.Source)
				check(t, err)
				text, err := fs.ReadFile(files, chart.Dir+"/values.yaml")
				check(t, err)
				var defaults config.Values
				check(t, yaml.Unmarshal(text, &defaults))
				test(t, s, stage, defaults)
			})
		}
	}
}

func keysAt(values config.Values, path ...string) []string {
	found, _, _ := unstructured.NestedFieldNoCopy(values, path...)
	children, _ := found.(config.Values)
	return slices.Sorted(maps.Keys(children))
}

func TestTheTableNamesEachChartsImagesAndEndpoints(t *testing.T) {
	// Nothing that runs has these images, and the charts' own addresses serve for these endpoints.
	unusedImages := strings.Fields("image_repo_sync nova_wait_for_computes_init purge_test scripted_test test")
	defaultEndpoints := strings.Fields(`cluster_domain_suffix local_image_registry oci_image_registry kube_dns ingress fluentd ldap
		object_store ceph_object_store cloudwatch compute_spice_proxy volume volumev2 share powerdns staffeln
		ovn_ovsdb_nb ovn_ovsdb_sb ovn_logging_parser`)
	without := func(keys, left []string) []string {
		return slices.DeleteFunc(keys, func(key string) bool { return slices.Contains(left, key) })
	}
	eachService(t, func(t *testing.T, s stack, stage spec.Stage, defaults config.Values) {
		var values config.Values
		for _, step := range s.render(t, stage) {
			values = config.Merge(values, step.Values)
		}
		images, _, err := unstructured.NestedStringMap(values, "images", "tags")
		check(t, err)
		maps.DeleteFunc(images, func(_, reference string) bool { return reference == "" })
		if diff := cmp.Diff(without(keysAt(defaults, "images", "tags"), unusedImages), slices.Sorted(maps.Keys(images))); diff != "" {
			t.Errorf("images (-chart +ours):\n%s", diff)
		}
		if unset := without(without(keysAt(defaults, "endpoints"), defaultEndpoints), keysAt(values, "endpoints")); len(unset) > 0 {
			t.Errorf("the endpoints %v keep the chart's defaults", unset)
		}
	})
}

// marked returns each of a chart's default secrets replaced by a mark that names it.
func marked(defaults config.Values, path string) config.Values {
	secretKey := regexp.MustCompile(`(^|_)(password|passphrase|secret|secret_key|kek|token|tmpurlkey|hmac_keys|heartbeat_key|encryption_key)$`)
	marks := config.Values{}
	for key, value := range defaults {
		switch value := value.(type) {
		case config.Values:
			// These hold names of Secrets, rules and URL keywords.
			if deeper := marked(value, path+key+"."); len(deeper) > 0 && !slices.Contains([]string{"secrets", "policy", "api_audit_map"}, key) {
				marks[key] = deeper
			}
		case string:
			if secretKey.MatchString(key) && value != "" && value != "True" && value != "False" {
				marks[key] = "chart-default." + path + key
			}
		}
	}
	return marks
}

// textsOf is an object as YAML, followed by the decoded data of a Secret or ConfigMap.
func textsOf(t *testing.T, object *unstructured.Unstructured) []string {
	t.Helper()
	whole, err := yaml.Marshal(object.Object)
	check(t, err)
	return append([]string{string(whole)}, slices.Sorted(maps.Values(manifests.Texts(object)))...)
}

func TestNoDefaultSecretAndNoMissingValueIsRendered(t *testing.T) {
	unwanted := regexp.MustCompile(`chart-default\.[\w.:]+|.*(<no value>|<nil>|%!\w\()`)
	eachService(t, func(t *testing.T, s stack, stage spec.Stage, defaults config.Values) {
		chart, marks := serviceChart(stage), marked(defaults, "")
		if len(marks) == 0 {
			t.Fatal("found no default secret, though every chart has its registry's")
		}
		ours := chart.Values
		chart.Values = func(ctx context.Context, env *spec.Env) (config.Values, error) {
			values, err := ours(ctx, env)
			return config.Merge(marks, values), err
		}
		for _, object := range s.objects(t, stage) {
			if found := unwanted.FindAllString(strings.Join(textsOf(t, object), "\n"), -1); found != nil {
				t.Errorf("%s holds %q", keyOf(object), slices.Compact(found))
			}
		}
	})
}

// chartOnDisk copies one of Atmosphere's charts to where the helm program can read it.
func (s stack) chartOnDisk(t *testing.T, path string) string {
	t.Helper()
	files, err := s.Cache().FS(t.Context(), source.Atmosphere)
	check(t, err)
	chart, err := fs.Sub(files, path)
	check(t, err)
	dir := t.TempDir()
	check(t, os.CopyFS(dir, chart))
	return dir
}

// Two renders by two programs agree only if nothing in them is random, and if we hand a chart its values as helm does.
func TestTheHelmProgramRendersTheSameFromOurValues(t *testing.T) {
	eachService(t, func(t *testing.T, s stack, stage spec.Stage, _ config.Values) {
		chart := serviceChart(stage)
		stage.Steps = []spec.Step{{Name: stage.Name, Chart: chart}}
		ours := s.render(t, stage)[0]
		values, err := yaml.Marshal(ours.Values)
		check(t, err)
		command := exec.CommandContext(t.Context(), "helm", "template", chart.Release, s.chartOnDisk(t, chart.Dir),
			"--namespace", chart.Namespace, "--values", "-")
		command.Stdin = bytes.NewReader(values)
		output, err := command.Output()
		check(t, err)
		objects, err := manifests.Decode(output)
		check(t, err)
		theirs := map[string]*unstructured.Unstructured{}
		for _, object := range objects {
			theirs[keyOf(object)] = object
		}
		// Only an install marks objects with their release.
		for _, object := range slices.Concat(objects, ours.Objects) {
			unstructured.RemoveNestedField(object.Object, "metadata", "labels")
			unstructured.RemoveNestedField(object.Object, "metadata", "annotations")
		}
		for _, object := range ours.Objects {
			if theirs[keyOf(object)] == nil {
				t.Errorf("helm renders no %s", keyOf(object))
			} else if diff := cmp.Diff(textsOf(t, theirs[keyOf(object)]), textsOf(t, object)); diff != "" {
				t.Errorf("%s (-helm +ours):\n%.1500s", keyOf(object), diff)
			}
		}
	})
}
