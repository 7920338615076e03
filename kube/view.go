package kube

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

// View reads the client's shared watches and tells when something it has read changes.
// What it returns is shared: it must not be modified.
type View struct {
	*Client
	changed chan struct{}
}

// View returns a new view.
func (c *Client) View() *View { return &View{Client: c, changed: make(chan struct{}, 1)} }

// Changed delivers once anything that the view has read has changed since.
func (v *View) Changed() <-chan struct{} { return v.changed }

func (v *View) wake() {
	select {
	case v.changed <- struct{}{}:
	default:
	}
}

// read runs look with the store locked. A kind that is not served holds nothing.
func (v *View) read(ctx context.Context, ref Ref, whole bool, look func(*store)) error {
	resource, err := v.Resolve(ctx, ref.GVK())
	if errors.Is(err, ErrNotServed) {
		return nil
	} else if err != nil {
		return err
	}
	s, err := v.lockStore(ctx, storeKey{resource.GroupVersionResource, whole})
	if err != nil {
		return fmt.Errorf("watch %s: %w", resource.GroupResource(), err)
	}
	defer s.mu.Unlock()
	name := types.NamespacedName{Namespace: ref.Namespace, Name: ref.Name}
	if s.readers[name] == nil {
		s.readers[name] = map[*View]struct{}{}
	}
	s.readers[name][v] = struct{}{}
	look(s)
	return nil
}

// Object returns an object, or nil. Workloads, Jobs, pods, nodes, namespaces, EndpointSlices,
// VolumeAttachments and webhook configurations come typed and whole; other kinds as metadata.
func (v *View) Object(ctx context.Context, ref Ref) (object metav1.Object, err error) {
	name := types.NamespacedName{Namespace: ref.Namespace, Name: ref.Name}
	err = v.read(ctx, ref, false, func(s *store) { object = s.objects[name] })
	return object, err
}

// Whole returns all of an object of any kind, or nil.
func (v *View) Whole(ctx context.Context, ref Ref) (object *unstructured.Unstructured, err error) {
	err = v.read(ctx, ref, true, func(s *store) {
		object, _ = s.objects[types.NamespacedName{Namespace: ref.Namespace, Name: ref.Name}].(*unstructured.Unstructured)
	})
	return object, err
}

// Deleted returns the last state of a Job that was deleted while it was watched, or nil.
func (v *View) Deleted(ctx context.Context, ref Ref, uid types.UID) (object metav1.Object, err error) {
	err = v.read(ctx, ref, false, func(s *store) { object = s.deleted[uid] })
	return object, err
}

// List returns, sorted by name, the objects of kind's kind and namespace that match. No namespace means all.
func (v *View) List(
	ctx context.Context, kind Ref, match func(metav1.Object) bool,
) (objects []metav1.Object, err error) {
	kind.Name = ""
	err = v.read(ctx, kind, false, func(s *store) {
		for name, object := range s.objects {
			if (kind.Namespace == "" || name.Namespace == kind.Namespace) && (match == nil || match(object)) {
				objects = append(objects, object)
			}
		}
	})
	slices.SortFunc(objects, func(a, b metav1.Object) int { return strings.Compare(a.GetName(), b.GetName()) })
	return objects, err
}
