package harness

import (
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/stackctl/stackctl/internal/sandbox/pki"
)

// Fault handles a request in the API server's place. It may pass the request on to server.
type Fault func(w http.ResponseWriter, r *http.Request, server http.Handler)

// IsWrite leaves out dry runs, tunnels and the Lease.
func IsWrite(r *http.Request) bool {
	return r.Method != http.MethodGet && !r.URL.Query().Has("dryRun") && r.Header.Get("Upgrade") == "" &&
		!strings.Contains(r.URL.Path, "/leases")
}

// Proxy stands on loopback between stackctl and a sandbox.
type Proxy struct {
	// Server leads to the sandbox, past any fault.
	Server http.Handler

	t       *testing.T
	address string
	pair    pki.Pair
	fault   atomic.Pointer[Fault]

	mu        sync.Mutex
	listening *http.Server
}

// NewProxy starts one that passes every request on. It stops when the test ends.
func NewProxy(site *Site) *Proxy {
	target, err := url.Parse(site.Box.Config.Host)
	site.Check(err)
	trust, err := rest.TLSConfigFor(site.Box.Config)
	site.Check(err)
	// A port-forward is an upgrade, which HTTP/2 cannot carry.
	shared := &http.Transport{TLSClientConfig: trust.Clone(), ForceAttemptHTTP2: true}
	single := &http.Transport{TLSClientConfig: trust}
	p := &Proxy{t: site.T, Server: &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) },
		Transport: roundTripper(func(r *http.Request) (*http.Response, error) {
			if r.Header.Get("Upgrade") != "" {
				return single.RoundTrip(r)
			}
			return shared.RoundTrip(r)
		}),
		ErrorLog: log.New(io.Discard, "", 0),
	}}
	p.pair, err = pki.Issue(pki.Subject{CommonName: "proxy", Hosts: []string{"127.0.0.1"}, CA: true}, nil)
	site.Check(err)
	p.Inject(func(w http.ResponseWriter, r *http.Request, server http.Handler) { server.ServeHTTP(w, r) })
	// Below the ephemeral range, no outgoing connection takes the port while it is closed.
	site.Eventually("a port is free", func() bool {
		p.address = fmt.Sprint("127.0.0.1:", 12000+rand.N(8000))
		return p.listen() == nil
	})
	site.T.Cleanup(func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		_ = p.listening.Close()
		shared.CloseIdleConnections()
	})
	return p
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func (p *Proxy) listen() error {
	certificate, err := p.pair.TLS()
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", p.address)
	if err != nil {
		return err
	}
	server := &http.Server{
		Handler:   http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { (*p.fault.Load())(w, r, p.Server) }),
		TLSConfig: &tls.Config{Certificates: []tls.Certificate{certificate}}, ErrorLog: log.New(io.Discard, "", 0),
	}
	p.listening = server
	go func() { _ = server.ServeTLS(listener, "", "") }()
	return nil
}

// Inject replaces the fault that requests meet from now on.
func (p *Proxy) Inject(f Fault) { p.fault.Store(&f) }

// Refuse cuts every connection and keeps the port closed for a while.
func (p *Proxy) Refuse(length time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	_ = p.listening.Close()
	time.Sleep(length)
	err := p.listen()
	if err != nil {
		p.t.Errorf("open the proxy's port again: %v", err)
	}
}

// Kubeconfig writes one that leads through the proxy, and returns its path.
func (p *Proxy) Kubeconfig(site *Site, token string) string {
	path := filepath.Join(site.T.TempDir(), "kubeconfig")
	cluster := &api.Cluster{Server: "https://" + p.address, CertificateAuthorityData: p.pair.Certificate}
	site.Check(clientcmd.WriteToFile(api.Config{
		Clusters:       map[string]*api.Cluster{"proxy": cluster},
		AuthInfos:      map[string]*api.AuthInfo{"proxy": {Token: token}},
		Contexts:       map[string]*api.Context{"proxy": {Cluster: "proxy", AuthInfo: "proxy"}},
		CurrentContext: "proxy",
	}, path))
	return path
}
