package sandbox_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/yaml"

	"github.com/stackctl/stackctl/internal/sandbox"
)

// space is a test's namespace.
type space struct {
	*testing.T
	sandbox   *sandbox.Sandbox
	core      kubernetes.Interface
	namespace string
}

func newSpace(t *testing.T, s *sandbox.Sandbox, namespace string) space {
	c := space{t, s, kubernetes.NewForConfigOrDie(s.Config), namespace}
	c.apply(`{apiVersion: v1, kind: Namespace, metadata: {name: %s}}`, namespace)
	c.eventually("the service account exists", func() error {
		_, err := c.core.CoreV1().ServiceAccounts(namespace).Get(t.Context(), "default", metav1.GetOptions{})
		return err
	})
	return c
}

func (c space) object(format string, arguments ...any) (dynamic.ResourceInterface, *unstructured.Unstructured) {
	object := &unstructured.Unstructured{}
	check(c.T, yaml.Unmarshal(fmt.Appendf(nil, format, arguments...), object))
	resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
	client := dynamic.NewForConfigOrDie(c.sandbox.Config).Resource(resource)
	if strings.Contains("Namespace CustomResourceDefinition StorageClass ValidatingWebhookConfiguration", object.GetKind()) {
		return client, object
	}
	return client.Namespace(c.namespace), object
}

func (c space) try(format string, arguments ...any) error {
	client, object := c.object(format, arguments...)
	_, err := client.Apply(c.Context(), object.GetName(), object, metav1.ApplyOptions{FieldManager: "test", Force: true})
	return err
}

// apply waits for a new CRD to be served.
func (c space) apply(format string, arguments ...any) {
	c.Helper()
	c.eventually("the object is accepted", func() error { return c.try(format, arguments...) })
}

func (c space) eventually(what string, attempt func() error) {
	c.Helper()
	var last error
	if wait.PollUntilContextTimeout(c.Context(), 100*time.Millisecond, 90*time.Second, true, func(context.Context) (bool, error) {
		last = attempt()
		return last == nil, nil
	}) != nil {
		c.Fatalf("waiting until %s: %v", what, last)
	}
}

func contains(text, wanted string, err error) error {
	if err == nil && !strings.Contains(text, wanted) {
		return fmt.Errorf("no %q in:\n%s", wanted, text)
	}
	return err
}

// shows waits until the YAML of an object holds a text.
func (c space) shows(apiVersion, kind, name, wanted string) {
	c.Helper()
	client, _ := c.object(`{apiVersion: %s, kind: %s}`, apiVersion, kind)
	c.eventually(name+" shows "+wanted, func() error {
		object, err := client.Get(c.Context(), name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		object.SetManagedFields(nil)
		text, err := yaml.Marshal(object)
		return contains(strings.Join(strings.Fields(string(text)), " "), wanted, err)
	})
}

func (c space) podShows(name, wanted string) {
	c.Helper()
	c.shows("v1", "Pod", name, wanted)
}

func (c space) logShows(pod, container, wanted string) {
	c.Helper()
	c.eventually("the log shows "+wanted, func() error {
		log, err := c.core.CoreV1().Pods(c.namespace).GetLogs(pod, &corev1.PodLogOptions{Container: container}).DoRaw(c.Context())
		return contains(string(log), wanted, err)
	})
}

// run starts a ready pod that acts as the program it is named after.
func (c space) run(name string) {
	c.Helper()
	c.apply(`{apiVersion: v1, kind: Pod, metadata: {name: %s, labels: {app: %[1]s}}, spec: {containers: [{name: main, image: app}]}}`, name)
	c.podShows(name, "ready: true")
}

func (c space) expose(name string, port int) {
	c.apply(`{apiVersion: v1, kind: Service, metadata: {name: %s}, spec: {selector: {app: %[1]s}, ports: [{port: %d}]}}`, name, port)
}

func (c space) define(group, version, kind string) {
	c.apply(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %[4]ss.%[1]s}, spec: {
		group: %[1]s, scope: Namespaced, names: {kind: %[3]s, plural: %[4]ss}, versions: [{name: %[2]s, served: true, storage: true,
		subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`,
		group, version, kind, strings.ToLower(kind))
}
