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
	"github.com/stackctl/stackctl/internal/sandbox/servers"
	"github.com/stackctl/stackctl/internal/sandbox/world"
)

const (
	// moment is how long a ready pod still refuses calls through its Service, at the least.
	moment       = 300 * time.Millisecond
	tlsHandshake = 0x16
	mysqlPort    = 3306
)

// Network connects callers to simulated servers.
type Network struct {
	// Kubelets must be set before the first connection.
	Kubelets *kubelet.Kubelets
	// Database is behind port 3306 of every pod.
	Database *servers.MySQL

	world    *world.World
	cloud    *servers.OpenStack
	handlers map[string]http.Handler
}

// New returns a network whose servers are empty.
func New(w *world.World) *Network {
	n := &Network{Database: servers.NewMySQL(), world: w}
	n.handlers = n.apis()
	return n
}

// Route finds what listens at a host:port.
func (n *Network) Route(address string) (func(net.Conn), error) {
	if n.Kubelets.ListensOn(address) {
		return func(conn net.Conn) { n.serveHTTP(n.world.Context(), nil, conn, n.Kubelets.Handler()) }, nil
	}
	for _, endpoint := range n.world.Behind(address) {
		if endpoint.TargetRef == nil {
			continue
		}
		ready := n.Kubelets.Ready(endpoint.TargetRef.Namespace, endpoint.TargetRef.Name)
		if ready != nil && n.listens(ready) {
			return func(conn net.Conn) { n.serveHTTP(ready.Lasts, ready.Pod, conn, n.handler(ready.Pod)) }, nil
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
		delay = max(moment, n.world.Pace.Of(pace.Listen))
	}
	return time.Since(ready.Since) >= delay
}

// Serve answers at a pod's port, and closes the connection when the context ends.
func (n *Network) Serve(ctx context.Context, pod *corev1.Pod, port int, conn net.Conn) {
	if port == httpsPort && world.Program(pod) == ingressController {
		n.serveIngress(ctx, pod, conn)
		return
	}
	if port != mysqlPort {
		n.serveHTTP(ctx, pod, conn, n.handler(pod))
		return
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	n.Database.Serve(conn)
}

func (n *Network) handler(pod *corev1.Pod) http.Handler {
	if handler := n.handlers[world.Program(pod)]; handler != nil {
		return n.paced(handler)
	}
	if isPlainAPI(pod) {
		return http.HandlerFunc(servePlain)
	}
	return webhook{pod}
}

// serveHTTP speaks TLS if the client does.
func (n *Network) serveHTTP(ctx context.Context, pod *corev1.Pod, conn net.Conn, handler http.Handler) {
	release := context.AfterFunc(ctx, func() { _ = conn.Close() })
	peeked := &peekedConn{Conn: conn, reader: bufio.NewReader(conn), release: release}
	listener := &oneConn{conn: peeked, address: conn.LocalAddr()}
	if first, err := peeked.reader.Peek(1); err == nil && first[0] == tlsHandshake {
		certificateFor := func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
			return n.certificate(pod, hello.ServerName)
		}
		listener.conn = tls.Server(peeked, &tls.Config{GetCertificate: certificateFor})
	}
	server := http.Server{Handler: handler, ErrorLog: slog.NewLogLogger(n.world.Log.Handler(), slog.LevelInfo)}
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
	conn, l.conn = l.conn, nil
	if conn == nil {
		return nil, net.ErrClosed
	}
	return conn, nil
}

func (l *oneConn) Close() error { return nil }

func (l *oneConn) Addr() net.Addr { return l.address }
