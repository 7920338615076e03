// Package rendered holds the checks that run on both the real charts and their stand-ins.
package rendered

import (
	"encoding/base64"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// Pod returns a workload's or a Job's pod, which is empty for any other object.
func Pod(t *testing.T, object *unstructured.Unstructured) (pod corev1.PodSpec) {
	t.Helper()
	found, _, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "template", "spec")
	fields, ok := found.(map[string]any)
	if !ok {
		return pod
	}
	err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &pod)
	if err != nil {
		t.Fatal(err)
	}
	return pod
}

// Awaited lists the Jobs and Services that a pod's init container waits for.
func Awaited(pod corev1.PodSpec) (names []string) {
	separate := strings.NewReplacer("openstack:", "", ",", " ")
	for _, container := range pod.InitContainers {
		for _, variable := range container.Env {
			if variable.Name == "DEPENDENCY_JOBS" || variable.Name == "DEPENDENCY_SERVICE" {
				names = append(names, strings.Fields(separate.Replace(variable.Value))...)
			}
		}
	}
	return names
}

// waitingFor names the objects whose pods wait for a Job or Service, sorted.
func waitingFor(t *testing.T, objects []*unstructured.Unstructured, awaited string) (names []string) {
	t.Helper()
	for _, object := range objects {
		if slices.Contains(Awaited(Pod(t, object)), awaited) {
			names = append(names, object.GetName())
		}
	}
	slices.Sort(names)
	return names
}

// mountedFiles returns, by workload, the given entry of the Secrets that its pods mount.
func mountedFiles(t *testing.T, objects []*unstructured.Unstructured, entry string) map[string]string {
	t.Helper()
	bySecret := map[string]string{}
	for _, object := range objects {
		encoded, found, _ := unstructured.NestedString(object.Object, "data", entry)
		if !found || object.GetKind() != "Secret" {
			continue
		}
		content, err := base64.StdEncoding.DecodeString(encoded)
		if err != nil {
			t.Fatal(err)
		}
		bySecret[object.GetName()] = strings.TrimSpace(string(content))
	}
	byWorkload := map[string]string{}
	for _, object := range objects {
		for _, volume := range Pod(t, object).Volumes {
			if volume.Secret != nil && bySecret[volume.Secret.SecretName] != "" {
				byWorkload[object.GetName()] = bySecret[volume.Secret.SecretName]
			}
		}
	}
	return byWorkload
}
