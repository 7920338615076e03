// Package cluster is the one connection to the API server: discovery, retries, watches and the Lease.
package cluster

import (
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

// Client is safe for concurrent use.
type Client struct {
	Config *rest.Config
	Core   kubernetes.Interface
}
