package world

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"
)

const indexName = "keys"

// Object is a pointer to a Kubernetes object.
type Object interface {
	comparable
	metav1.Object
	runtime.Object
}

type tableID struct{ informer cache.SharedIndexInformer }

// Table is the watched objects of one kind.
type Table[T Object] struct {
	tableID
	world *World
	keys  func(T) []string
}

// newTable starts a watch. keys, which may be nil, lists what Find finds an object by.
func newTable[T Object](w *World, example T, source *source, keys func(T) []string) *Table[T] {
	if keys == nil {
		keys = func(T) []string { return nil }
	}
	t := &Table[T]{world: w, keys: keys}
	t.informer = cache.NewSharedIndexInformer(source, example, 0, cache.Indexers{
		indexName: func(object any) ([]string, error) { return keys(object.(T)), nil },
	})
	// This fails only once the informer has started.
	_ = t.informer.SetTransform(func(object any) (any, error) {
		object.(T).SetManagedFields(nil)
		return object, nil
	})
	t.handle(t.signal, func(before, after T) { t.signal(before); t.signal(after) }, t.signal)
	w.Go(t.informer.RunWithContext)
	return t
}

func (t *Table[T]) handle(added func(T), updated func(before, after T), deleted func(T)) {
	// This fails only once the world has stopped.
	_, _ = t.informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(object any) { added(object.(T)) },
		UpdateFunc: func(before, after any) { updated(before.(T), after.(T)) },
		DeleteFunc: func(object any) {
			if missed, ok := object.(cache.DeletedFinalStateUnknown); ok {
				object = missed.Obj
			}
			deleted(object.(T))
		},
	})
}

func (t *Table[T]) signal(object T) {
	t.world.topics.signal(topic{table: &t.tableID, key: cache.MetaObjectToName(object).String()})
	for _, key := range t.keys(object) {
		t.world.topics.signal(topic{table: &t.tableID, key: key, isIndex: true})
	}
}

// Get returns an object, or nil.
func (t *Table[T]) Get(v *View, namespace, name string) T {
	key := cache.NewObjectName(namespace, name).String()
	v.record(topic{table: &t.tableID, key: key})
	found, _, _ := t.informer.GetStore().GetByKey(key)
	object, _ := found.(T)
	return object
}

// Current returns the latest version of an object, or nil if it is gone or another has its name.
func (t *Table[T]) Current(v *View, object T) (current T) {
	if found := t.Get(v, object.GetNamespace(), object.GetName()); found != current && found.GetUID() == object.GetUID() {
		return found
	}
	return current
}

// Find returns the objects that have an index key. Most namespaced tables are indexed by namespace.
func (t *Table[T]) Find(v *View, key string) []T {
	v.record(topic{table: &t.tableID, key: key, isIndex: true})
	found, _ := t.informer.GetIndexer().ByIndex(indexName, key)
	objects := make([]T, len(found))
	for i, object := range found {
		objects[i] = object.(T)
	}
	return objects
}

// Each runs work in the background once for every object, with a context that ends when the object is gone.
func (t *Table[T]) Each(work func(ctx context.Context, object T)) {
	cancels := map[types.UID]context.CancelFunc{}
	start := func(object T) {
		ctx, cancel := context.WithCancel(t.world.ctx)
		cancels[object.GetUID()] = cancel
		t.world.running.Go(func() { work(ctx, object) })
	}
	stop := func(object T) {
		if cancel := cancels[object.GetUID()]; cancel != nil {
			cancel()
		}
		delete(cancels, object.GetUID())
	}
	t.handle(start, func(before, after T) {
		if before.GetUID() != after.GetUID() {
			stop(before)
			start(after)
		}
	}, stop)
}

// Reconcile calls react for every object, and again when it or anything that react read changes.
func (t *Table[T]) Reconcile(react func(ctx context.Context, v *View, object T) error) {
	t.Each(func(ctx context.Context, first T) {
		_ = t.world.Until(ctx, func(v *View) (bool, error) {
			var gone T
			object := t.Current(v, first)
			if object == gone {
				return true, nil
			}
			if err := react(ctx, v, object); err != nil {
				return false, fmt.Errorf("react to %s: %w", cache.MetaObjectToName(object), err)
			}
			return false, nil
		})
	})
}

func byNamespace[T Object](object T) []string { return []string{object.GetNamespace()} }
