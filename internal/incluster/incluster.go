// Package incluster reaches Services by their cluster names through a dial function, so that
// its callers need no DNS, VIP or trusted certificate.
package incluster

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	// DialTimeout ends the wait for a ready pod, so that the caller can say what it is waiting for.
	DialTimeout = 20 * time.Second
	// replyTimeout ends a request whose reply was lost with the connection still open.
	replyTimeout = 3 * time.Minute
)

// Dial connects to a port of a Service.
type Dial func(ctx context.Context, namespace, service string, port int) (net.Conn, error)

// Service splits a host such as keystone-api.openstack.svc.cluster.local, in any cluster domain.
func Service(host string) (namespace, name string, ok bool) {
	labels := strings.Split(host, ".")
	if len(labels) < 3 || labels[2] != "svc" {
		return "", "", false
	}
	return labels[1], labels[0], true
}

// DialContext connects to "host:port" if the host names a Service, and refuses any other.
func (d Dial) DialContext(ctx context.Context, _, address string) (net.Conn, error) {
	host, portText, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	namespace, name, ok := Service(host)
	port, err := strconv.Atoi(portText)
	if !ok || err != nil {
		return nil, fmt.Errorf("%s is not the address of a Service", address)
	}
	ctx, cancel := context.WithTimeout(ctx, DialTimeout)
	defer cancel()
	return d(ctx, namespace, name, port)
}

// Client returns an HTTP client that reaches Services and nothing else: it uses no proxy and
// follows no redirect. Call its CloseIdleConnections when done.
func (d Dial) Client(userAgent string) *http.Client {
	return &http.Client{
		Transport:     transport{&http.Transport{DialContext: d.DialContext, ResponseHeaderTimeout: replyTimeout}, userAgent},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

type transport struct {
	*http.Transport
	userAgent string
}

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("User-Agent", t.userAgent)
	return t.Transport.RoundTrip(request)
}
