// Package controlplane runs a real etcd, API server, controller manager and scheduler for a sandbox.
// Its only port is the API server's, on loopback. All else goes over private Unix sockets.
package controlplane

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"go.etcd.io/etcd/server/v3/embed"
	"k8s.io/client-go/rest"
)

// ServiceCIDR is kubeadm's default range of cluster addresses.
const ServiceCIDR = "10.96.0.0/12"

// A Unix socket's path may be about 100 bytes long.
const longestSocketParent = 60

// Options configure a control plane.
type Options struct {
	// Dir receives keys, data and logs. It must be absolute, and is emptied first.
	Dir string
	// Kubeconfig and AuditLog are the files to write.
	Kubeconfig, AuditLog string
	// Programs are the paths of the programs by name. Only those given are run.
	Programs map[string]string
	// Route receives every connection that the API server makes into the cluster.
	Route Route
}

// ControlPlane is a running control plane.
type ControlPlane struct {
	// Admin is the kubeconfig's user. Simulator has the same rights and is left out of the audit log.
	Admin, Simulator *rest.Config

	options     Options
	sockets     string
	credentials credentials
	etcd        *embed.Etcd
	egress      *http.Server
	controllers []*process

	mu        sync.Mutex
	port      int
	apiServer *process
	stopped   bool
}

// Start returns once the API server is ready. The context bounds only the start.
func Start(ctx context.Context, options Options) (*ControlPlane, error) {
	c := &ControlPlane{options: options}
	if err := c.start(ctx); err != nil {
		c.Stop()
		return nil, err
	}
	return c, nil
}

func (c *ControlPlane) start(ctx context.Context) (err error) {
	if err := c.makeDirectories(); err != nil {
		return err
	}
	if c.credentials, err = newCredentials(); err != nil {
		return err
	}
	if c.etcd, err = startEtcd(ctx, c.path("etcd"), c.socket("etcd"), c.path("etcd.log")); err != nil {
		return fmt.Errorf("start etcd: %w", err)
	}
	if c.egress, err = serveEgress(c.socket("egress"), c.options.Route); err != nil {
		return err
	}
	if err := c.writeAPIServerFiles(); err != nil {
		return err
	}
	if err := c.startAPIServerOnFreePort(ctx); err != nil {
		return err
	}
	c.Admin, c.Simulator = c.restConfig(adminUser), c.restConfig(simulatorUser)
	if err := c.startControllers(); err != nil {
		return err
	}
	return c.writeKubeconfig(c.options.Kubeconfig, adminUser)
}

func (c *ControlPlane) makeDirectories() (err error) {
	for _, stale := range []string{c.options.Dir, c.options.AuditLog} {
		if err := os.RemoveAll(stale); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(c.options.Dir, 0o700); err != nil {
		return err
	}
	parent := os.TempDir()
	if len(parent) > longestSocketParent || !filepath.IsAbs(parent) || strings.ContainsAny(parent, " ,%#?\"") {
		parent = "/tmp"
	}
	c.sockets, err = os.MkdirTemp(parent, "stackctl-")
	return err
}

// Stop ends everything that Start started. It may be called twice.
func (c *ControlPlane) Stop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stopped {
		return
	}
	c.stopped = true
	for _, p := range append(c.controllers, c.apiServer) {
		p.kill()
	}
	if c.egress != nil {
		_ = c.egress.Close()
	}
	if c.etcd != nil {
		c.etcd.Close()
	}
	_ = os.RemoveAll(c.sockets)
}

func (c *ControlPlane) path(name string) string { return filepath.Join(c.options.Dir, name) }

func (c *ControlPlane) socket(name string) string { return filepath.Join(c.sockets, name) }
