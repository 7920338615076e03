package node

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/stackctl/stackctl/internal/images"
)

// Workload is what the stages after kubernetes put on the nodes.
type Workload struct {
	// Images are in the order of first need. DaemonImages are those among them that a compute needs too.
	Images, DaemonImages []string
	// MilliCPU and Memory, in bytes, are the requests of the Pods that keep running.
	MilliCPU, Memory, Pods int64
	// DaemonMilliCPU and DaemonMemory are what the DaemonSets take of each node.
	DaemonMilliCPU, DaemonMemory int64
}

// Add counts in one rendered object. A DaemonSet counts once.
func (w *Workload) Add(object *unstructured.Unstructured) error {
	for _, image := range slices.DeleteFunc(images.Find(object.Object), seldomRun) {
		w.Images = appendNew(w.Images, image)
		if object.GetKind() == "DaemonSet" {
			w.DaemonImages = appendNew(w.DaemonImages, image)
		}
	}
	replicas, found, _ := unstructured.NestedInt64(object.Object, "spec", "replicas")
	if !found {
		replicas = 1
	}
	switch object.GetKind() {
	case "Deployment", "StatefulSet", "DaemonSet":
	case "Job":
		replicas = 0
	default:
		w.addCustom(object.Object["spec"], replicas)
		return nil
	}
	fields, _, _ := unstructured.NestedMap(object.Object, "spec", "template", "spec")
	var pod corev1.PodSpec
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &pod); err != nil {
		return fmt.Errorf("read the pods of %s %s: %w", object.GetKind(), object.GetName(), err)
	}
	milliCPU, memory := w.MilliCPU, w.Memory
	for _, container := range pod.Containers {
		w.request(container.Resources, replicas)
	}
	if object.GetKind() == "DaemonSet" {
		w.DaemonMilliCPU += w.MilliCPU - milliCPU
		w.DaemonMemory += max(w.Memory-memory, podMemory)
	}
	w.Pods += replicas
	return nil
}

// seldomRun is true of the images that operators keep ready for features that most clouds never use.
func seldomRun(image string) bool {
	names := []string{"/ratelimit:", "/default-user-credential-updater:", "/cert-manager-acmesolver:"}
	return slices.ContainsFunc(names, func(name string) bool { return strings.Contains(image, name) })
}

// addCustom counts what an operator will run. By custom, its resource has "image" and "resources" side by side.
func (w *Workload) addCustom(spec any, replicas int64) {
	fields, _ := spec.(map[string]any)
	_, runs := fields["image"].(string)
	if runs && fields["enabled"] != false {
		if size, ok := fields["size"].(int64); ok {
			replicas = size
		}
		w.Pods += replicas
		var resources corev1.ResourceRequirements
		asked, ok := fields["resources"].(map[string]any)
		if ok && runtime.DefaultUnstructuredConverter.FromUnstructured(asked, &resources) == nil {
			w.request(resources, replicas)
		}
	}
	for _, inner := range fields {
		w.addCustom(inner, replicas)
	}
}

func (w *Workload) request(resources corev1.ResourceRequirements, replicas int64) {
	w.MilliCPU += replicas * resources.Requests.Cpu().MilliValue()
	w.Memory += replicas * resources.Requests.Memory().Value()
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// workload asks for the description once.
func (f *fleet) workload(ctx context.Context) (Workload, error) {
	f.describing.Lock()
	defer f.describing.Unlock()
	if f.options.Workload == nil {
		return Workload{}, nil
	}
	if f.described == nil {
		workload, err := f.options.Workload(ctx)
		if err != nil {
			return Workload{}, err
		}
		f.described = &workload
	}
	return *f.described, nil
}
