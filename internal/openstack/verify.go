package openstack

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/stackctl/stackctl/internal/ensure"
)

// Endpoint is a URL that the catalogue offers.
type Endpoint struct {
	Type, Interface, URL string
}

// Endpoints lists the catalogue of the session's region as it was at login.
func (c *Cloud) Endpoints() []Endpoint {
	var endpoints []Endpoint
	for _, entry := range c.catalogue {
		for _, e := range entry.Endpoints {
			if e.Region == c.region || e.RegionID == c.region {
				endpoints = append(endpoints, Endpoint{Type: entry.Type, Interface: e.Interface, URL: e.URL})
			}
		}
	}
	slices.SortFunc(endpoints, func(a, b Endpoint) int {
		return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.Interface, b.Interface))
	})
	return endpoints
}

// Probe calls an endpoint once with the session's token. base is its URL with the host of its Service.
func (c *Cloud) Probe(ctx context.Context, serviceType string, base url.URL) error {
	path, known := probePath(serviceType)
	root := strings.TrimSuffix(base.String(), "/")
	if serviceType == "identity" {
		root = strings.TrimSuffix(root, "/v3")
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, root+path, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Accept", "application/json")
	request.Header.Set("X-Auth-Token", c.identity.Token())
	_, err = ensure.Send(&c.identity.HTTPClient, request)
	// The root of an API may be a list of versions, a redirect or no page at all.
	code := ensure.Status(err)
	otherRefusal := code != 0 && code != http.StatusUnauthorized && code < http.StatusInternalServerError
	if !known && otherRefusal {
		return nil
	}
	return err
}

// probePath is a cheap read that passes only if the service can check a token and reach its data.
func probePath(serviceType string) (path string, known bool) {
	path, known = map[string]string{
		"identity":        "/v3/regions",
		"image":           "/v2/images?limit=1",
		"compute":         "/flavors?limit=1",
		"network":         "/v2.0/networks?limit=1",
		"volumev3":        "/volumes?limit=1",
		"placement":       "/resource_providers",
		"key-manager":     "/v1/secrets?limit=1",
		"orchestration":   "/stacks?limit=1",
		"load-balancer":   "/v2/lbaas/loadbalancers?limit=1",
		"container-infra": "/clusters?limit=1",
		"sharev2":         "/shares?limit=1",
		"dns":             "/v2/zones?limit=1",
		"baremetal":       "/v1/nodes?limit=1",
		"object-store":    "?limit=1",
	}[serviceType]
	return path, known
}
