package world

import (
	"context"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
)

const reconnectEvery = 250 * time.Millisecond

type client[L runtime.Object] interface {
	List(context.Context, metav1.ListOptions) (L, error)
	Watch(context.Context, metav1.ListOptions) (watch.Interface, error)
}

// source waits out an outage by itself: an informer would back off for up to a minute.
type source struct{ cache.ListWatch }

// IsWatchListSemanticsUnSupported makes informers list, which every Kubernetes version can do.
func (*source) IsWatchListSemanticsUnSupported() bool { return true }

func from[L runtime.Object](c client[L], fields string) *source {
	return &source{cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			options.FieldSelector = fields
			return reconnect(ctx, func() (L, error) { return c.List(ctx, options) })
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.FieldSelector = fields
			return reconnect(ctx, func() (watch.Interface, error) { return c.Watch(ctx, options) })
		},
	}}
}

func reconnect[T any](ctx context.Context, call func() (T, error)) (T, error) {
	for {
		result, err := call()
		if !utilnet.IsConnectionRefused(err) || Sleep(ctx, reconnectEvery) != nil {
			return result, err
		}
	}
}

// Custom returns the table of a custom resource. It is empty while the CRD is missing.
func (w *World) Custom(resource schema.GroupVersionResource) *Table[*unstructured.Unstructured] {
	table, _ := w.custom.LoadOrStore(resource, sync.OnceValue(func() *Table[*unstructured.Unstructured] {
		source := from(w.Dynamic.Resource(resource), "")
		list := source.ListWithContextFunc
		source.ListWithContextFunc = func(
			ctx context.Context, options metav1.ListOptions,
		) (objects runtime.Object, err error) {
			options.ResourceVersion = ""
			err = w.Until(ctx, func(v *View) (_ bool, err error) {
				if w.CRDs.Get(v, "", resource.GroupResource().String()) == nil {
					return false, nil
				}
				objects, err = list(ctx, options)
				return true, err
			})
			return objects, err
		}
		return newTable(w, &unstructured.Unstructured{}, source, byNamespace)
	}))
	return table.(func() *Table[*unstructured.Unstructured])()
}
