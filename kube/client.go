// Package kube is the one connection to the API server: discovery, retries, watches and the Lease.
package kube

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"sync"

	"golang.org/x/sync/singleflight"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
)

// Client is safe for concurrent use.
type Client struct {
	Config  *rest.Config
	Core    kubernetes.Interface
	Dynamic dynamic.Interface
	// MaskLog, if set before the first use, gets each log with the data of the Secrets that its pod reads.
	MaskLog func(log string, secrets []map[string][]byte) string

	metadata  metadata.Interface
	transport *transport
	discovery discovery
	creating  singleflight.Group

	life     context.Context // ends the watches
	close    context.CancelFunc
	watchers sync.WaitGroup
	storesMu sync.Mutex
	stores   map[storeKey]*store
}

// New builds a client without contacting the server. Transient failures are retried below all its requests.
func New(config *rest.Config) (*Client, error) {
	config = rest.CopyConfig(config)
	config.QPS = -1
	config.WarningHandler = rest.NoWarnings{}
	config.UserAgent = cmp.Or(config.UserAgent, "stackctl/dev")
	connection, err := transportFor(config)
	if err != nil {
		return nil, fmt.Errorf("set up the connection to %s: %w", config.Host, err)
	}
	c := &Client{Config: config, transport: connection, stores: map[storeKey]*store{}}
	c.life, c.close = context.WithCancel(context.Background())
	shared := &http.Client{Transport: c.transport}
	if c.Core, err = kubernetes.NewForConfigAndClient(config, shared); err != nil {
		return nil, err
	}
	if c.Dynamic, err = dynamic.NewForConfigAndClient(config, shared); err != nil {
		return nil, err
	}
	if c.metadata, err = metadata.NewForConfigAndClient(config, shared); err != nil {
		return nil, err
	}
	return c, nil
}

// Close ends the client's watches.
func (c *Client) Close() {
	c.close()
	c.watchers.Wait()
}

// Ref names an object.
type Ref struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
}

// Key identifies an object whatever the version it is read at.
type Key struct {
	schema.GroupKind
	Namespace, Name string
}

// GVK returns the object's group, version and kind.
func (r Ref) GVK() schema.GroupVersionKind { return schema.FromAPIVersionAndKind(r.APIVersion, r.Kind) }

// Key returns the object's identity.
func (r Ref) Key() Key { return Key{r.GVK().GroupKind(), r.Namespace, r.Name} }

// Is reports whether the object has one of the given kinds of Kubernetes' own.
func (r Ref) Is(kinds ...string) bool {
	for _, kind := range kinds {
		if r.Kind == kind {
			return !r.Custom()
		}
	}
	return false
}

// Custom reports whether a CRD, rather than Kubernetes itself, defines the object's kind.
func (r Ref) Custom() bool { return CustomGroup(r.GVK().Group) }

func (r Ref) String() string {
	if r.Namespace == "" {
		return r.Kind + " " + r.Name
	}
	return r.Kind + " " + r.Namespace + "/" + r.Name
}
