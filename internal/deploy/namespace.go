package deploy

import (
	"context"
	"fmt"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/wait"
)

// awaitNamespace waits for a terminating namespace to be gone: what it still holds is about to vanish.
func (e *Engine) awaitNamespace(ctx context.Context, name string, await awaiter) error {
	if name == "" {
		return nil
	}
	ref := kube.Core("Namespace", "", name)
	live, err := e.client.View().Object(ctx, ref)
	if err != nil || live == nil || live.GetDeletionTimestamp() == nil {
		return err
	}
	if err := await(ctx, []wait.Gate{wait.Gone(ref, live.GetUID())}); err != nil {
		return err
	}
	// Other watches may not have shown its last deletions yet.
	e.client.Refresh()
	return nil
}

// ensureNamespace creates a namespace once, however many stages share it.
func (e *Engine) ensureNamespace(ctx context.Context, name string) error {
	if name == "" {
		return nil
	}
	stored, _ := e.namespaces.LoadOrStore(name, &namespaceState{})
	state := stored.(*namespaceState)
	state.Lock()
	defer state.Unlock()
	live, err := e.client.View().Object(ctx, kube.Core("Namespace", "", name))
	if err != nil || live != nil || state.created {
		return err
	}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
	_, err = e.client.Core.CoreV1().Namespaces().Create(ctx, namespace, metav1.CreateOptions{FieldManager: kube.FieldManager})
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("create namespace %s: %w", name, err)
	}
	state.created = true
	return nil
}

type namespaceState struct {
	sync.Mutex
	created bool
}
