package kubelet

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/stackctl/stackctl/internal/sandbox/pace"
	"github.com/stackctl/stackctl/internal/sandbox/world"
)

// dependency is one thing that kubernetes-entrypoint waits for.
type dependency struct {
	name, complaint string
	met             func(*world.View) bool
}

// reference is an element of a DEPENDENCY_* variable.
type reference struct {
	APIVersion, Kind, Namespace, Name string
	Labels                            labels.Set
	RequireSameNode                   bool
	Fields                            []struct{ Key, Value string }
}

// resolveDependencies waits as kubernetes-entrypoint does: what was met once stays met.
func (p *pod) resolveDependencies(ctx context.Context, container *corev1.Container) error {
	pending := p.dependencies(container)
	log := func(level, message string) {
		p.log(container.Name, fmt.Sprintf("Entrypoint %s: %s %s", level, time.Now().Format("2006/01/02 15:04:05"), message))
	}
	rounds, reported := 0, 0
	err := p.await(ctx, func(v *world.View) bool {
		rounds++
		pending = slices.DeleteFunc(pending, func(d dependency) bool {
			met := d.met(v)
			if met {
				log("INFO", "Dependency "+d.name+" is resolved.")
			}
			return met
		})
		if len(pending) != reported {
			for _, d := range pending {
				log("WARNING", "Resolving dependency "+d.name+" failed: "+d.complaint+" .")
			}
		}
		reported = len(pending)
		return len(pending) == 0
	})
	if err != nil || rounds == 1 {
		return err
	}
	return p.spend(ctx, pace.DependencyPoll)
}

func (p *pod) dependencies(container *corev1.Container) (all []dependency) {
	for _, variable := range []struct {
		name   string
		isJSON bool
		build  func(reference) dependency
	}{
		{"DEPENDENCY_SERVICE", false, p.onService},
		{"DEPENDENCY_JOBS", false, p.onJob},
		{"DEPENDENCY_JOBS_JSON", true, p.onJob},
		{"DEPENDENCY_DAEMONSET", false, p.onDaemonSet},
		{"DEPENDENCY_POD_JSON", true, p.onPod},
		{"DEPENDENCY_CUSTOM_RESOURCE", true, p.onCustomResource},
	} {
		references, err := parseReferences(world.Env(container, variable.name), variable.isJSON)
		if err != nil {
			p.log(container.Name, fmt.Sprintf("Entrypoint WARNING: invalid %s: %v", variable.name, err))
		}
		for _, r := range references {
			r.Namespace = cmp.Or(r.Namespace, p.object.Namespace)
			all = append(all, variable.build(r))
		}
	}
	return all
}

// parseReferences reads a JSON list, or one of the form [namespace:]name,….
func parseReferences(text string, isJSON bool) (references []reference, err error) {
	if isJSON && text != "" {
		err = json.Unmarshal([]byte(text), &references)
		return references, err
	}
	for item := range strings.SplitSeq(text, ",") {
		if namespace, name, found := strings.Cut(item, ":"); found {
			references = append(references, reference{Namespace: namespace, Name: name})
		} else if item != "" {
			references = append(references, reference{Name: item})
		}
	}
	return references, nil
}

func (r reference) describe(kind string) string {
	return fmt.Sprintf("%s %s in namespace %s", kind, r.Name, r.Namespace)
}

func (p *pod) onService(r reference) dependency {
	return dependency{r.describe("Service"), "Service " + r.Name + " has no endpoints", func(v *world.View) bool {
		return len(p.world.ReadyEndpoints(v, r.Namespace, r.Name)) > 0
	}}
}

func (p *pod) onJob(r reference) dependency {
	name := r.describe("Job")
	if r.Name == "" {
		name = fmt.Sprintf("Jobs with labels %v in namespace %s", map[string]string(r.Labels), r.Namespace)
	}
	return dependency{name, name + " is not completed yet", func(v *world.View) bool {
		unfinished := func(job *batchv1.Job) bool { return job == nil || job.Status.Succeeded == 0 }
		if r.Name != "" {
			return !unfinished(p.world.Jobs.Get(v, r.Namespace, r.Name))
		}
		jobs := slices.DeleteFunc(p.world.Jobs.Find(v, r.Namespace), func(job *batchv1.Job) bool { return !r.selects(job) })
		return len(jobs) > 0 && !slices.ContainsFunc(jobs, unfinished)
	}}
}

func (r reference) selects(object metav1.Object) bool {
	return labels.ValidatedSetSelector(r.Labels).Matches(labels.Set(object.GetLabels()))
}

func (p *pod) onDaemonSet(r reference) dependency {
	return dependency{r.describe("Daemonset"), "its pod on this host is not ready", func(v *world.View) bool {
		return slices.ContainsFunc(p.world.Instances(v, r.Name), func(other *corev1.Pod) bool {
			return other.Namespace == r.Namespace && other.Spec.NodeName == p.node.name
		})
	}}
}

func (p *pod) onPod(r reference) dependency {
	kind, selector := "Pod", fmt.Sprint(map[string]string(r.Labels))
	if r.RequireSameNode {
		kind = "Pod on same host"
	}
	name := fmt.Sprintf("%s with labels %s in namespace %s", kind, selector, r.Namespace)
	return dependency{name, "Found no ready pods matching labels: " + selector, func(v *world.View) bool {
		return slices.ContainsFunc(p.world.ReadyPods(v, r.Namespace), func(other *corev1.Pod) bool {
			return r.selects(other) && (!r.RequireSameNode || other.Spec.NodeName == p.node.name)
		})
	}}
}

func (p *pod) onCustomResource(r reference) dependency {
	resource, _ := meta.UnsafeGuessKindToResource(schema.FromAPIVersionAndKind(r.APIVersion, r.Kind))
	return dependency{r.describe(r.Kind), "it is missing, or a field lacks its expected value", func(v *world.View) bool {
		object := p.world.Custom(resource).Get(v, r.Namespace, r.Name)
		return object != nil && !slices.ContainsFunc(r.Fields, func(field struct{ Key, Value string }) bool {
			value, _, _ := unstructured.NestedString(object.Object, strings.Split(field.Key, ".")...)
			return value != field.Value
		})
	}}
}
