package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// reconcile plays the controllers that a bare sandbox lacks, for one object that has just been written.
// A StatefulSet gets its claim and is ready at once, without pods. What is deleted goes at once, with its contents.
func (c *cluster) reconcile(r ref) error {
	live, err := c.resource(r).Get(c.ctx, r.name, metav1.GetOptions{})
	switch {
	case err != nil:
		return unlessGone(err)
	case live.GetDeletionTimestamp() != nil:
		return c.finalize(r, live)
	case r.kind == claim:
		return c.patch(r, `{"status":{"phase":"Bound"}}`, "status")
	case r.kind == statefulSet:
		return cmp.Or(c.provide(r), c.patch(r, fmt.Sprintf(`{"status":{"observedGeneration":%d,"replicas":1,
			"readyReplicas":1,"availableReplicas":1,"currentReplicas":1,"updatedReplicas":1,
			"currentRevision":"r","updateRevision":"r"}}`, live.GetGeneration()), "status"))
	}
	return nil
}

func (c *cluster) provide(set ref) error {
	made := set.claim()
	_, err := c.resource(made).Get(c.ctx, made.name, metav1.GetOptions{})
	if err == nil || unlessGone(err) != nil {
		return err
	}
	return cmp.Or(c.apply(made, "made"), c.patch(made, `{"metadata":{"labels":{"app":"`+set.name+`"}}}`),
		c.reconcile(made))
}

func (c *cluster) finalize(r ref, live *unstructured.Unstructured) error {
	// The API server itself deletes a CRD's instances.
	const cleanup = "customresourcecleanup.apiextensions.k8s.io"
	for r.kind == definition && slices.Contains(live.GetFinalizers(), cleanup) {
		time.Sleep(10 * time.Millisecond)
		var err error
		live, err = c.resource(r).Get(c.ctx, r.name, metav1.GetOptions{})
		if err != nil {
			return unlessGone(err)
		}
	}
	err := c.patch(r, `{"metadata":{"finalizers":null}}`)
	if err != nil || r.kind != namespace {
		return err
	}
	unstructured.RemoveNestedField(live.Object, "spec", "finalizers")
	live.SetResourceVersion("")
	live.SetFinalizers(nil)
	err = c.empty(r.name)
	if err == nil {
		_, err = c.resource(r).Update(c.ctx, live, metav1.UpdateOptions{}, "finalize")
	}
	return unlessGone(err)
}

// written returns the object that a request's path names. A create names none.
func written(path string) (r ref, named bool) {
	parts := strings.Split(path, "/")
	last := len(parts) - 1
	for kind, resource := range resources {
		if parts[last-1] != resource.Resource {
			continue
		}
		r = ref{kind: kind, name: parts[last]}
		if !r.communal() {
			r.namespace = parts[last-2]
		}
		return r, true
	}
	return r, false
}
