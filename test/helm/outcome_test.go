package helm

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/stackctl/stackctl/internal/sandbox/sandboxtest"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/test/harness"
)

const generatedName = "hook-generated-"

// trace lists the writes to hooks and to the ConfigMap app, in order. Deletions in a row are sorted,
// since stackctl sends them together.
func trace(requests sandboxtest.Requests, namespace string) (lines []string) {
	deletions := 0
	for _, request := range requests {
		if !request.IsWrite() || request.Namespace != namespace || request.Code >= 300 {
			continue
		}
		name, verb := request.Name, "write"
		if name == "" || strings.HasPrefix(name, generatedName) {
			name = generatedName
		}
		if request.Verb == "delete" {
			verb = "delete"
		}
		// Only stackctl deletes what an earlier revision's hook left under a generated name.
		if name != release && !strings.HasPrefix(name, "hook-") || name == generatedName && verb == "delete" {
			continue
		}
		if request.Resource == "namespaces" || request.Subresource != "" {
			continue
		}
		lines = append(lines, fmt.Sprintf("%s %s/%s", verb, request.Resource, name))
		deletions++
		if verb != "delete" {
			deletions = 0
		}
		slices.Sort(lines[len(lines)-deletions:])
	}
	return lines
}

// left lists a release's objects with their data, and the objects of its hooks.
func left(site *harness.Site, namespace string) (objects, hooks []string) {
	for _, resource := range []schema.GroupVersionResource{
		{Version: "v1", Resource: "configmaps"}, {Version: "v1", Resource: "secrets"},
		{Version: "v1", Resource: "pods"}, {Version: "v1", Resource: "serviceaccounts"},
		{Group: "batch", Version: "v1", Resource: "jobs"},
		{Group: namespace + ".test", Version: "v1", Resource: "packageds"},
	} {
		client := site.Client.Dynamic.Resource(resource).Namespace(namespace)
		list, err := client.List(site.T.Context(), metav1.ListOptions{})
		if kube.Absent(err) {
			continue
		}
		site.Check(err)
		for _, object := range list.Items {
			line := fmt.Sprint(resource.Resource, "/", object.GetName(), " ", object.Object["data"])
			annotations := object.GetAnnotations()
			switch {
			case object.GetDeletionTimestamp() != nil || strings.HasPrefix(object.GetName(), generatedName):
			case annotations["helm.sh/hook"] != "":
				hooks = append(hooks, line)
			case annotations["meta.helm.sh/release-name"] == release:
				objects = append(objects, line)
			}
		}
	}
	if site.Get(kube.CRD("templateds."+namespace+".test")) != nil {
		objects = append(objects, "the templated CRD")
	}
	return objects, hooks
}

func sameLines(site *harness.Site, what string, ours, theirs []string) {
	site.T.Helper()
	if !slices.Equal(ours, theirs) {
		site.T.Errorf("%s differ.\nstackctl:\n  %s\nhelm:\n  %s",
			what, strings.Join(ours, "\n  "), strings.Join(theirs, "\n  "))
	}
}
