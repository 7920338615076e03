package kube

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/client-go/transport/spdy"
	"k8s.io/utils/ptr"
)

// Endpoint is a ready pod behind a Service.
type Endpoint struct {
	// Pod is empty where the Service points outside the cluster.
	Pod   string
	Ports []discoveryv1.EndpointPort
}

// Endpoints lists a Service's ready endpoints.
func (v *View) Endpoints(ctx context.Context, namespace, service string) ([]Endpoint, error) {
	kind := Ref{APIVersion: "discovery.k8s.io/v1", Kind: "EndpointSlice", Namespace: namespace}
	ofService := func(slice metav1.Object) bool { return slice.GetLabels()[discoveryv1.LabelServiceName] == service }
	found, err := v.List(ctx, kind, ofService)
	var ready []Endpoint
	for _, object := range found {
		slice := object.(*discoveryv1.EndpointSlice)
		for _, endpoint := range slice.Endpoints {
			if ptr.Deref(endpoint.Conditions.Ready, true) && !ptr.Deref(endpoint.Conditions.Terminating, false) {
				pod := ptr.Deref(endpoint.TargetRef, corev1.ObjectReference{}).Name
				ready = append(ready, Endpoint{Pod: pod, Ports: slice.Ports})
			}
		}
	}
	return ready, err
}

// DialService waits for a ready pod behind a Service and connects to it through the
// API server, so it needs no DNS, no route to the pod and no trust in the host.
func (c *Client) DialService(ctx context.Context, namespace, service string, port int) (net.Conn, error) {
	pod, podPort, err := c.backend(ctx, namespace, service, port)
	if err == nil {
		var conn net.Conn
		if conn, err = c.dialPod(ctx, namespace, pod, podPort); err == nil {
			return conn, nil
		}
	}
	return nil, &net.OpError{Op: "dial", Net: fmt.Sprintf("Service %s/%s:%d", namespace, service, port), Err: err}
}

func (c *Client) backend(ctx context.Context, namespace, name string, port int) (pod string, podPort int32, err error) {
	view := c.View()
	endpoints, err := view.Endpoints(ctx, namespace, name)
	for ; err == nil && len(endpoints) == 0; endpoints, err = view.Endpoints(ctx, namespace, name) {
		select {
		case <-view.Changed():
		case <-ctx.Done():
			return "", 0, fmt.Errorf("no ready endpoint: %w", context.Cause(ctx))
		}
	}
	if err != nil {
		return "", 0, err
	}
	service, err := c.Core.CoreV1().Services(namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return "", 0, err
	}
	isWanted := func(offered corev1.ServicePort) bool { return int(offered.Port) == port }
	if i := slices.IndexFunc(service.Spec.Ports, isWanted); i >= 0 {
		for _, target := range endpoints[0].Ports {
			if ptr.Deref(target.Name, "") == service.Spec.Ports[i].Name && target.Port != nil && endpoints[0].Pod != "" {
				return endpoints[0].Pod, *target.Port, nil
			}
		}
	}
	return "", 0, errors.New("no pod serves that port")
}

func (c *Client) dialPod(ctx context.Context, namespace, pod string, port int32) (net.Conn, error) {
	target, err := c.streamURL(ctx, c.podRequest(namespace, pod, "portforward"))
	if err != nil {
		return nil, err
	}
	roundTripper, upgrader, err := spdy.RoundTripperFor(c.Config)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target.String(), nil)
	if err != nil {
		return nil, err
	}
	httpClient := &http.Client{Transport: roundTripper}
	tunnel, _, err := spdy.Negotiate(upgrader, httpClient, request, portforward.PortForwardProtocolV1Name)
	if err != nil {
		return nil, err
	}
	// The kubelet starts forwarding only once it has both streams.
	var streams [2]io.ReadWriter
	for i, kind := range []string{corev1.StreamTypeError, corev1.StreamTypeData} {
		headers := http.Header{}
		headers.Set(corev1.StreamType, kind)
		headers.Set(corev1.PortHeader, strconv.Itoa(int(port)))
		headers.Set(corev1.PortForwardRequestIDHeader, "0")
		if streams[i], err = tunnel.CreateStream(headers); err != nil {
			return nil, errors.Join(err, tunnel.Close())
		}
	}
	// A pipe supplies the deadlines that a stream lacks. Whichever side ends first ends the rest.
	near, far := net.Pipe()
	hangUp := func() { _, _ = far.Close(), tunnel.Close() }
	go func() { defer hangUp(); _, _ = io.Copy(streams[1], far) }()
	go func() { defer hangUp(); _, _ = io.Copy(far, streams[1]) }()
	go func() {
		if failure, _ := io.ReadAll(streams[0]); len(failure) > 0 {
			hangUp()
		}
	}()
	return near, nil
}
