package controlplane

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"time"
)

// Route returns the server at a host:port in the cluster, or the reason why the connection is refused.
// The server owns the connection.
type Route func(address string) (serve func(net.Conn), err error)

// serveEgress answers the API server's CONNECT requests. Only loopback addresses are really dialled.
func serveEgress(socket string, route Route) (*http.Server, error) {
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return nil, fmt.Errorf("listen for the API server's calls: %w", err)
	}
	tunnel := func(w http.ResponseWriter, r *http.Request) {
		conn, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		connect := route
		if target, err := netip.ParseAddrPort(r.Host); err == nil && target.Addr().IsLoopback() {
			connect = dialLoopback
		}
		serve, err := connect(r.Host)
		if err != nil {
			// The API server shows its client the status line, and nothing else.
			oneLine := strings.Join(strings.Fields(err.Error()), " ")
			_, _ = fmt.Fprintf(conn, "HTTP/1.1 503 %s\r\nContent-Length: 0\r\n\r\n", oneLine)
			_ = conn.Close()
			return
		}
		_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n")
		serve(conn)
	}
	server := &http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(tunnel)}
	go func() { _ = server.Serve(listener) }()
	return server, nil
}

func dialLoopback(address string) (func(net.Conn), error) {
	remote, err := net.Dial("tcp", address)
	if err != nil {
		return nil, err
	}
	return func(conn net.Conn) {
		go copyAndClose(remote, conn)
		copyAndClose(conn, remote)
	}, nil
}

func copyAndClose(to, from net.Conn) {
	_, _ = io.Copy(to, from)
	_ = to.Close()
}
