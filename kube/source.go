package kube

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
)

// source lists and watches one resource.
type source struct {
	list  func(context.Context, metav1.ListOptions) (runtime.Object, error)
	watch func(context.Context, metav1.ListOptions) (watch.Interface, error)
}

type listWatcher[List runtime.Object] interface {
	List(context.Context, metav1.ListOptions) (List, error)
	Watch(context.Context, metav1.ListOptions) (watch.Interface, error)
}

func sourceFrom[List runtime.Object](client listWatcher[List]) source {
	list := func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return client.List(ctx, options)
	}
	return source{list: list, watch: client.Watch}
}

// sourceOf watches whole, typed objects of the kinds that gates read, and only the metadata of the rest.
func (c *Client) sourceOf(key storeKey) source {
	if key.whole {
		return sourceFrom(c.Dynamic.Resource(key.resource))
	}
	switch key.resource.GroupResource().String() {
	case "deployments.apps":
		return sourceFrom(c.Core.AppsV1().Deployments(""))
	case "statefulsets.apps":
		return sourceFrom(c.Core.AppsV1().StatefulSets(""))
	case "daemonsets.apps":
		return sourceFrom(c.Core.AppsV1().DaemonSets(""))
	case "jobs.batch":
		return sourceFrom(c.Core.BatchV1().Jobs(""))
	case "pods":
		return sourceFrom(c.Core.CoreV1().Pods(""))
	case "nodes":
		return sourceFrom(c.Core.CoreV1().Nodes())
	case "namespaces":
		return sourceFrom(c.Core.CoreV1().Namespaces())
	case "endpointslices.discovery.k8s.io":
		return sourceFrom(c.Core.DiscoveryV1().EndpointSlices(""))
	case "volumeattachments.storage.k8s.io":
		return sourceFrom(c.Core.StorageV1().VolumeAttachments())
	case "mutatingwebhookconfigurations.admissionregistration.k8s.io":
		return sourceFrom(c.Core.AdmissionregistrationV1().MutatingWebhookConfigurations())
	case "validatingwebhookconfigurations.admissionregistration.k8s.io":
		return sourceFrom(c.Core.AdmissionregistrationV1().ValidatingWebhookConfigurations())
	}
	return sourceFrom(c.metadata.Resource(key.resource))
}
