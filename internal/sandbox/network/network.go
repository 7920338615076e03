// Package network simulates what answers at the cluster's addresses: webhooks, kubelets and other servers.
package network

import (
	"bufio"
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/stackctl/stackctl/internal/sandbox/kubelet"
	"github.com/stackctl/stackctl/internal/sandbox/pace"
	"github.com/stackctl/stackctl/internal/sandbox/world"
)

const (
	// moment is how long a ready pod still refuses calls through its Service, at the least.
	moment       = 300 * time.Millisecond
	tlsHandshake = 0x16
)

// Network connects callers to simulated servers.
type Network struct {
	World    *world.World
	Kubelets *kubelet.Kubelets
	// API returns the handler of a pod that has an API of its own, or nil.
	API func(pod *corev1.Pod) http.Handler
}

// Route finds what listens at a host:port.
func (n *Network) Route(address string) (func(net.Conn), error) {
	if n.Kubelets.ListensOn(address) {
		return func(conn net.Conn) { n.serveHTTP(n.World.Context(), nil, conn, n.Kubelets.Handler()) }, nil
	}
	for _, endpoint := range n.World.Behind(address) {
		if endpoint.TargetRef == nil {
			continue
		}
		if ready := n.Kubelets.Ready(endpoint.TargetRef.Namespace, endpoint.TargetRef.Name); ready != nil && n.listens(ready) {
			return func(conn net.Conn) { n.Serve(ready.Lasts, ready.Pod, conn) }, nil
		}
	}
	return nil, Refused(address)
}

// Refused is the error for an address at which nothing listens.
func Refused(address string) error {
	return fmt.Errorf("dial tcp %s: connect: connection refused", address)
}

func (n *Network) listens(ready *kubelet.Readiness) bool {
	delay, err := time.ParseDuration(ready.Pod.Annotations[world.ListenAfter])
	if err != nil {
		delay = max(moment, n.World.Pace.Of(pace.Listen))
	}
	return time.Since(ready.Since) >= delay
}

// Serve answers HTTP or HTTPS as the pod would, and closes the connection when the context ends.
func (n *Network) Serve(ctx context.Context, pod *corev1.Pod, conn net.Conn) {
	handler := n.API(pod)
	if handler == nil {
		handler = webhook{pod}
	}
	n.serveHTTP(ctx, pod, conn, handler)
}

func (n *Network) serveHTTP(ctx context.Context, pod *corev1.Pod, conn net.Conn, handler http.Handler) {
	release := context.AfterFunc(ctx, func() { _ = conn.Close() })
	peeked := &peekedConn{Conn: conn, reader: bufio.NewReader(conn), release: release}
	listener := &oneConn{conn: peeked, address: conn.LocalAddr()}
	if first, err := peeked.reader.Peek(1); err == nil && first[0] == tlsHandshake {
		listener.conn = tls.Server(peeked, &tls.Config{GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
			return n.certificate(pod, hello.ServerName)
		}})
	}
	server := http.Server{Handler: handler, ErrorLog: slog.NewLogLogger(n.World.Log.Handler(), slog.LevelInfo)}
	_ = server.Serve(listener)
}

type peekedConn struct {
	net.Conn
	reader  *bufio.Reader
	release func() bool
}

func (c *peekedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }

func (c *peekedConn) Close() error {
	c.release()
	return c.Conn.Close()
}

// oneConn is a listener that accepts one connection.
type oneConn struct {
	conn    net.Conn
	address net.Addr
}

func (l *oneConn) Accept() (conn net.Conn, err error) {
	if conn, l.conn = l.conn, nil; conn == nil {
		return nil, net.ErrClosed
	}
	return conn, nil
}

func (l *oneConn) Close() error { return nil }

func (l *oneConn) Addr() net.Addr { return l.address }
