package kube

import (
	"context"
	"errors"
	"sync"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
)

type storeKey struct {
	resource schema.GroupVersionResource
	// whole asks for unstructured objects of a kind that is otherwise watched by metadata only.
	whole bool
}

// store mirrors one resource across all namespaces and wakes the views that looked at what changed.
type store struct {
	synced     chan struct{}
	markSynced func()
	keepsLast  bool
	stop       context.CancelFunc

	mu      sync.Mutex
	retired bool
	err     error
	objects map[types.NamespacedName]metav1.Object
	deleted map[types.UID]metav1.Object
	// readers are keyed by the object read; an empty name stands for a list.
	readers map[types.NamespacedName]map[*View]struct{}
}

// storeFor starts the resource's watch on first use.
func (c *Client) storeFor(key storeKey) *store {
	c.storesMu.Lock()
	defer c.storesMu.Unlock()
	if s, running := c.stores[key]; running {
		return s
	}
	life, stop := context.WithCancel(c.life)
	s := &store{
		synced: make(chan struct{}), keepsLast: key.resource.Group == "batch", stop: stop,
		deleted: map[types.UID]metav1.Object{}, readers: map[types.NamespacedName]map[*View]struct{}{},
	}
	s.markSynced = sync.OnceFunc(func() { close(s.synced) })
	c.stores[key] = s
	c.watchers.Go(func() { s.follow(life, c.sourceOf(key)) })
	return s
}

// lockStore returns the resource's store, locked, once it has listed.
func (c *Client) lockStore(ctx context.Context, key storeKey) (*store, error) {
	for {
		s := c.storeFor(key)
		select {
		case <-s.synced:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
		s.mu.Lock()
		retired, err := s.retired, s.err
		if !retired && err == nil {
			return s, nil
		}
		s.mu.Unlock()
		if !retired {
			return nil, err
		}
	}
}

// listThenWatch keeps the reflector to a plain list: streaming one costs more on every server this supports.
type listThenWatch struct{ *cache.ListWatch }

func (listThenWatch) IsWatchListSemanticsUnSupported() bool { return true }

func (s *store) follow(ctx context.Context, from source) {
	lister := listThenWatch{&cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
			// The reflector would accept a stale list, which could hide drift.
			list, err := from.list(Probing(ctx), metav1.ListOptions{})
			if apierrors.IsNotFound(err) {
				return nil, errors.Join(err, s.Replace(nil, ""))
			}
			if err != nil {
				s.fail(err)
			}
			return list, err
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			watcher, err := from.watch(ctx, options)
			if apierrors.IsForbidden(err) {
				s.fail(err)
			}
			return watcher, err
		},
	}}
	// By default, a few dropped watches would leave the gates blind for up to a minute.
	reflector := cache.NewReflectorWithOptions(lister, nil, s, cache.ReflectorOptions{Backoff: new(retryPauses())})
	reflector.RunWithContext(klog.NewContext(ctx, logr.Discard()))
}

func (s *store) fail(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.err = err
	s.wakeAll()
}

func (s *store) wakeAll() {
	for name := range s.readers {
		s.wake(name)
	}
	s.markSynced()
}

func (s *store) wake(name types.NamespacedName) {
	for view := range s.readers[name] {
		view.wake()
	}
	delete(s.readers, name)
}

func slim(item any) (metav1.Object, types.NamespacedName, error) {
	object, err := meta.Accessor(item)
	if err != nil {
		return nil, types.NamespacedName{}, err
	}
	object.SetManagedFields(tellingManagers(object))
	return object, types.NamespacedName{Namespace: object.GetNamespace(), Name: object.GetName()}, nil
}

func (s *store) change(item any, gone bool) error {
	object, name, err := slim(item)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.objects[name] = object
	if gone {
		s.forget(name)
	}
	s.wake(name)
	s.wake(types.NamespacedName{Namespace: name.Namespace})
	s.wake(types.NamespacedName{})
	return nil
}

func (s *store) forget(name types.NamespacedName) {
	if s.keepsLast {
		last := s.objects[name]
		s.deleted[last.GetUID()] = last
	}
	delete(s.objects, name)
}

func (s *store) Add(item any) error    { return s.change(item, false) }
func (s *store) Update(item any) error { return s.change(item, false) }
func (s *store) Delete(item any) error { return s.change(item, true) }
func (s *store) Resync() error         { return nil }

func (s *store) Replace(items []any, _ string) error {
	objects := make(map[types.NamespacedName]metav1.Object, len(items))
	for _, item := range items {
		object, name, err := slim(item)
		if err != nil {
			return err
		}
		objects[name] = object
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for name, old := range s.objects {
		if now := objects[name]; now == nil || now.GetUID() != old.GetUID() {
			s.forget(name)
		}
	}
	s.objects, s.err = objects, nil
	s.wakeAll()
	return nil
}

// Refresh makes later reads start from a new list. Views that are waiting are woken to read again.
func (c *Client) Refresh() {
	c.storesMu.Lock()
	defer c.storesMu.Unlock()
	for key, s := range c.stores {
		// A gate may still need the last state of a deleted Job.
		if !s.keepsLast {
			delete(c.stores, key)
			s.retire()
		}
	}
}

func (s *store) retire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.retired = true
	s.stop()
	s.wakeAll()
}
