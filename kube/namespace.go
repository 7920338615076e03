package kube

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// EnsureNamespace creates a namespace unless it exists. Callers at the same moment share one request.
func (c *Client) EnsureNamespace(ctx context.Context, name string) error {
	if name == "" {
		return nil
	}
	live, err := c.View().Object(ctx, Core("Namespace", "", name))
	if err != nil || live != nil {
		return err
	}
	created := c.creating.DoChan(name, func() (any, error) {
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
		return c.Core.CoreV1().Namespaces().Create(c.life, namespace, metav1.CreateOptions{FieldManager: FieldManager})
	})
	select {
	case result := <-created:
		if result.Err != nil && !apierrors.IsAlreadyExists(result.Err) {
			return fmt.Errorf("create namespace %s: %w", name, result.Err)
		}
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Contents lists, past the watches, the objects of every kind in a namespace that match.
func (c *Client) Contents(ctx context.Context, namespace string, match func(Ref, metav1.Object) bool) ([]Ref, error) {
	lists, err := c.Core.Discovery().ServerPreferredNamespacedResources()
	if len(lists) == 0 {
		return nil, fmt.Errorf("discover the cluster's APIs: %w", err)
	}
	var contents []Ref
	for _, list := range lists {
		for _, resource := range list.APIResources {
			if !slices.Contains(resource.Verbs, "delete") || !slices.Contains(resource.Verbs, "list") {
				continue
			}
			version := schema.FromAPIVersionAndKind(list.GroupVersion, resource.Kind).GroupVersion()
			objects := c.metadata.Resource(version.WithResource(resource.Name)).Namespace(namespace)
			found, err := objects.List(Probing(ctx), metav1.ListOptions{})
			if Absent(err) {
				continue
			} else if err != nil {
				return nil, fmt.Errorf("list the %s in namespace %s: %w", resource.Name, namespace, err)
			}
			for _, object := range found.Items {
				ref := Ref{APIVersion: list.GroupVersion, Kind: resource.Kind, Namespace: namespace, Name: object.Name}
				if match(ref, &object) {
					contents = append(contents, ref)
				}
			}
		}
	}
	return contents, nil
}
