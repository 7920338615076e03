package openstack

import (
	"context"
	"net/url"
)

// Service is an entry of the catalogue, in the session's region.
type Service struct {
	Name, Type, Description string
	PublicURL, InternalURL  string
}

type catalogueService struct {
	ref
	Name        string `json:"name"`
	Type        string `json:"type"`
	Description string `json:"description"`
	Enabled     bool   `json:"enabled"`
}

type catalogueEndpoint struct {
	ref
	ServiceID string `json:"service_id"`
	Interface string `json:"interface"`
	RegionID  string `json:"region_id"`
	URL       string `json:"url"`
	Enabled   bool   `json:"enabled"`
}

// EnsureService converges a service and its endpoints.
func (c *Cloud) EnsureService(ctx context.Context, s Service) error {
	if _, err := converge(ctx, c, addressed(c.keystone("regions", "region"), c.region, ref{c.region})); err != nil {
		return err
	}
	byNameAndType := url.Values{"name": {s.Name}, "type": {s.Type}}
	id, err := converge(ctx, c, listed(c.keystone("services", "service"), s.Name, byNameAndType,
		catalogueService{Name: s.Name, Type: s.Type, Description: s.Description, Enabled: true}))
	if err != nil {
		return err
	}
	sides := []catalogueEndpoint{
		{Interface: "public", URL: s.PublicURL},
		{Interface: "internal", URL: s.InternalURL},
	}
	for _, endpoint := range sides {
		endpoint.ServiceID, endpoint.RegionID, endpoint.Enabled = id, c.region, true
		filter := url.Values{"service_id": {id}, "interface": {endpoint.Interface}, "region_id": {c.region}}
		wanted := listed(c.keystone("endpoints", "endpoint"), s.Name+"/"+endpoint.Interface, filter, endpoint)
		if _, err := converge(ctx, c, wanted); err != nil {
			return err
		}
	}
	return nil
}
