package world

import (
	"net"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/utils/ptr"
)

func hostPort(host string, port int32) string { return net.JoinHostPort(host, strconv.Itoa(int(port))) }

func serviceKeys(service *corev1.Service) (keys []string) {
	for _, port := range service.Spec.Ports {
		keys = append(keys, hostPort(service.Spec.ClusterIP, port.Port))
	}
	return keys
}

func endpointKeys(slice *discoveryv1.EndpointSlice) []string {
	keys := []string{slice.Namespace + "/" + slice.Labels[discoveryv1.LabelServiceName]}
	for _, endpoint := range slice.Endpoints {
		keys = append(keys, addresses(slice, endpoint)...)
	}
	return keys
}

func addresses(slice *discoveryv1.EndpointSlice, endpoint discoveryv1.Endpoint) (all []string) {
	for _, port := range slice.Ports {
		all = append(all, hostPort(endpoint.Addresses[0], ptr.Deref(port.Port, 0)))
	}
	return all
}

// ReadyEndpoints returns those of a Service.
func (w *World) ReadyEndpoints(v *View, namespace, service string) (ready []discoveryv1.Endpoint) {
	for _, slice := range w.Endpoints.Find(v, namespace+"/"+service) {
		for _, endpoint := range slice.Endpoints {
			if ptr.Deref(endpoint.Conditions.Ready, true) {
				ready = append(ready, endpoint)
			}
		}
	}
	return ready
}

// Behind returns the endpoints that a connection to a Service's or a pod's host:port can reach.
func (w *World) Behind(address string) (endpoints []discoveryv1.Endpoint) {
	for _, service := range w.Services.Find(nil, address) {
		endpoints = append(endpoints, w.ReadyEndpoints(nil, service.Namespace, service.Name)...)
	}
	for _, slice := range w.Endpoints.Find(nil, address) {
		for _, endpoint := range slice.Endpoints {
			if slices.Contains(addresses(slice, endpoint), address) {
				endpoints = append(endpoints, endpoint)
			}
		}
	}
	return endpoints
}
