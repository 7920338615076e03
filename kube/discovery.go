package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"path"
	"strings"
	"sync"

	"golang.org/x/sync/singleflight"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
)

// ErrNotServed means that discovery does not list a kind, usually because its CRD is missing.
var ErrNotServed = errors.New("the cluster does not serve this kind")

// Resource is a kind as the server serves it.
type Resource struct {
	schema.GroupVersionResource
	Kind       string
	Namespaced bool
}

// Ref names one of the resource's objects.
func (r Resource) Ref(namespace, name string) Ref {
	if !r.Namespaced {
		namespace = ""
	}
	return Ref{APIVersion: r.GroupVersion().String(), Kind: r.Kind, Namespace: namespace, Name: name}
}

// discovery remembers each group version that was asked for. A miss asks the server again.
type discovery struct {
	known    sync.Map
	requests singleflight.Group
}

// CustomGroup reports whether an API group comes from outside Kubernetes.
func CustomGroup(group string) bool {
	return group != "apiextensions.k8s.io" && group != "apiregistration.k8s.io" && !scheme.Scheme.IsGroupRegistered(group)
}

// Resolve finds the resource that serves a kind.
func (c *Client) Resolve(ctx context.Context, kind schema.GroupVersionKind) (Resource, error) {
	return c.find(ctx, kind.GroupVersion(), kind.Kind)
}

// ResolveName finds a resource by its plural and group. An empty version means any that serves it.
func (c *Client) ResolveName(ctx context.Context, name schema.GroupVersionResource) (Resource, error) {
	if name.Group == "" {
		name.Version = "v1"
	}
	if name.Version != "" {
		return c.find(ctx, name.GroupVersion(), name.Resource)
	}
	if known, found := c.discovery.known.Load(name); found {
		return known.(Resource), nil
	}
	var group metav1.APIGroup
	if err := c.getJSON(ctx, path.Join("/apis", name.Group), &group); err != nil && !apierrors.IsNotFound(err) {
		return Resource{}, fmt.Errorf("discover %s: %w", name.Group, err)
	}
	for _, version := range group.Versions {
		resource, err := c.find(ctx, schema.GroupVersion{Group: name.Group, Version: version.Version}, name.Resource)
		if err == nil {
			c.discovery.known.Store(name, resource)
		}
		if !errors.Is(err, ErrNotServed) {
			return resource, err
		}
	}
	return Resource{}, fmt.Errorf("%s: %w", name.GroupResource(), ErrNotServed)
}

// find looks a resource up by its kind or its plural.
func (c *Client) find(ctx context.Context, version schema.GroupVersion, name string) (Resource, error) {
	key := version.WithResource(name)
	if _, found := c.discovery.known.Load(key); !found {
		if err := c.discover(ctx, version); err != nil {
			return Resource{}, fmt.Errorf("discover %s: %w", version, err)
		}
	}
	if known, found := c.discovery.known.Load(key); found {
		return known.(Resource), nil
	}
	return Resource{}, fmt.Errorf("%s in %s: %w", name, version, ErrNotServed)
}

func (c *Client) discover(ctx context.Context, version schema.GroupVersion) error {
	// The request is shared, so it must not end with the first caller's context.
	reply := c.discovery.requests.DoChan(version.String(), func() (any, error) {
		var list metav1.APIResourceList
		if err := c.getJSON(c.life, versionPath(version), &list); err != nil && !apierrors.IsNotFound(err) {
			return nil, err
		}
		for _, served := range list.APIResources {
			if !strings.Contains(served.Name, "/") {
				resource := Resource{version.WithResource(served.Name), served.Kind, served.Namespaced}
				c.discovery.known.Store(version.WithResource(served.Name), resource)
				c.discovery.known.Store(version.WithResource(served.Kind), resource)
			}
		}
		return nil, nil
	})
	select {
	case result := <-reply:
		return result.Err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// APIVersions lists every group version, and every kind in it, as Helm's Capabilities do.
func (c *Client) APIVersions() ([]string, error) {
	_, lists, err := c.Core.Discovery().ServerGroupsAndResources()
	if len(lists) == 0 {
		// An aggregated API that is down fails only its own group.
		return nil, fmt.Errorf("discover the cluster's APIs: %w", err)
	}
	var versions []string
	for _, list := range lists {
		versions = append(versions, list.GroupVersion)
		for _, resource := range list.APIResources {
			versions = append(versions, list.GroupVersion+"/"+resource.Kind)
		}
	}
	return versions, nil
}

func versionPath(version schema.GroupVersion) string {
	if version.Group == "" {
		return "/api/" + version.Version
	}
	return "/apis/" + version.String()
}

func (c *Client) getJSON(ctx context.Context, path string, into any) error {
	result := c.Core.Discovery().RESTClient().Get().AbsPath(path).SetHeader("Accept", "application/json").Do(ctx)
	if err := result.Error(); err != nil {
		return err
	}
	body, _ := result.Raw()
	return json.Unmarshal(body, into)
}

// BuiltInKinds yields the kinds of Kubernetes' own API groups.
func BuiltInKinds() iter.Seq[schema.GroupVersionKind] {
	return maps.Keys(scheme.Scheme.AllKnownTypes())
}
