package wait

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/kube"
)

// dependency is an entry of one of kubernetes-entrypoint's DEPENDENCY_ variables.
type dependency struct {
	APIVersion, Kind, Namespace, Name string
	Labels                            map[string]string
	RequireSameNode                   bool
	Fields                            []struct{ Key, Value string }
}

// awaited is an unmet dependency: an object or, if ref has no name, a selection of its kind.
type awaited struct {
	ref       kube.Ref
	selection selection
	missing   bool
}

func (a awaited) String() string {
	if a.ref.Name != "" {
		return a.ref.String()
	}
	text := fmt.Sprintf("a %s in namespace %s with the labels %s", a.ref.Kind, a.ref.Namespace, a.selection.labels)
	if a.selection.node != "" {
		text += " on node " + a.selection.node
	}
	return text
}

// awaitedBy returns the unmet dependencies of a pod's stuck container, first those that do not even exist.
func awaitedBy(ctx context.Context, view *kube.View, pod *corev1.Pod) []awaited {
	stuck := stuckContainer(pod)
	if stuck == nil || stuck.State.Running == nil {
		return nil
	}
	variables := map[string]string{}
	for _, variable := range containerNamed(pod.Spec, stuck.Name).Env {
		variables[variable.Name] = variable.Value
	}
	var missing, unready []awaited
	for _, kind := range []struct {
		variable string
		unmet    func(context.Context, *kube.View, dependency, string) []awaited
	}{
		{"JOBS", unmetJobs}, {"JOBS_JSON", unmetJobs}, {"SERVICE", unmetService},
		{"POD_JSON", unmetPod}, {"DAEMONSET", unmetDaemonSet}, {"CUSTOM_RESOURCE", unmetResource},
	} {
		for _, entry := range parseDependencies(variables["DEPENDENCY_"+kind.variable]) {
			entry.Namespace = cmp.Or(entry.Namespace, pod.Namespace)
			for _, unmet := range kind.unmet(ctx, view, entry, pod.Spec.NodeName) {
				if unmet.missing {
					missing = append(missing, unmet)
				} else {
					unready = append(unready, unmet)
				}
			}
		}
	}
	return append(missing, unready...)
}

// parseDependencies reads a JSON list, or one of the form [namespace:]name,….
func parseDependencies(text string) (entries []dependency) {
	if strings.HasPrefix(strings.TrimSpace(text), "[") {
		_ = json.Unmarshal([]byte(text), &entries) // the container's log names the fault
		return entries
	}
	for entry := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == ' ' }) {
		namespace, name, qualified := strings.Cut(entry, ":")
		if !qualified {
			namespace, name = "", entry
		}
		entries = append(entries, dependency{Namespace: namespace, Name: name})
	}
	return entries
}

func unmetJobs(ctx context.Context, view *kube.View, d dependency, _ string) (unmet []awaited) {
	wanted, found := selection{labels: d.Labels}, false
	for _, job := range listKinds(ctx, view, d.Namespace, "Job") {
		if job.ref.Name == d.Name || d.Name == "" && wanted.matches(job.live.GetLabels()) {
			found = true
			if !job.ready() {
				unmet = append(unmet, awaited{ref: job.ref})
			}
		}
	}
	if found {
		return unmet
	}
	ref := kube.Ref{APIVersion: "batch/v1", Kind: "Job", Namespace: d.Namespace, Name: d.Name}
	return []awaited{{ref: ref, selection: wanted, missing: true}}
}

func unmetService(ctx context.Context, view *kube.View, d dependency, _ string) []awaited {
	endpoints, err := view.Endpoints(ctx, d.Namespace, d.Name)
	if err != nil || len(endpoints) > 0 {
		return nil
	}
	ref := kube.Core("Service", d.Namespace, d.Name)
	_, err = view.Get(ctx, ref)
	return []awaited{{ref: ref, missing: kube.Absent(err)}}
}

func unmetPod(ctx context.Context, view *kube.View, d dependency, node string) []awaited {
	wanted := selection{namespace: d.Namespace, labels: d.Labels}
	if d.RequireSameNode {
		wanted.node = node
	}
	pods, err := wanted.pods(ctx, view)
	if err != nil || slices.ContainsFunc(pods, PodReady) {
		return nil
	}
	return []awaited{{ref: kube.Core("Pod", d.Namespace, ""), selection: wanted, missing: len(pods) == 0}}
}

func unmetDaemonSet(ctx context.Context, view *kube.View, d dependency, node string) []awaited {
	ref := kube.Ref{APIVersion: "apps/v1", Kind: "DaemonSet", Namespace: d.Namespace, Name: d.Name}
	live, _ := view.Object(ctx, ref)
	if live == nil {
		return []awaited{{ref: ref, missing: true}}
	}
	d.Labels, d.RequireSameNode = live.(*appsv1.DaemonSet).Spec.Selector.MatchLabels, true
	return unmetPod(ctx, view, d, node)
}

func unmetResource(ctx context.Context, view *kube.View, d dependency, _ string) []awaited {
	ref := kube.Ref{APIVersion: d.APIVersion, Kind: d.Kind, Namespace: d.Namespace, Name: d.Name}
	live, err := view.Get(ctx, ref)
	if err != nil {
		return []awaited{{ref: ref, missing: kube.Absent(err)}}
	}
	for _, field := range d.Fields {
		value, _, _ := unstructured.NestedString(live.Object, strings.Split(field.Key, ".")...)
		if value != field.Value {
			return []awaited{{ref: ref}}
		}
	}
	return nil
}
