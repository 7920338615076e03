// Package openstack converges resources through the OpenStack APIs, and checks that a cloud works.
package openstack

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/tokens"

	"github.com/stackctl/stackctl/internal/ensure"
)

// Namespace holds the APIs' Services.
const Namespace = "openstack"

// The APIs are reached at their Services. The catalogue's URLs may need DNS, a VIP and trust
// that do not exist yet.
const (
	identityURL = "http://keystone-api.openstack.svc.cluster.local:5000/v3/"
	imageURL    = "http://glance-api.openstack.svc.cluster.local:9292/v2/"
	computeURL  = "http://nova-api.openstack.svc.cluster.local:8774/v2.1/"
	networkURL  = "http://neutron-server.openstack.svc.cluster.local:9696/v2.0/"
	volumeURL   = "http://cinder-api.openstack.svc.cluster.local:8776/v3/"
)

// Credentials identify a user and a project, both in one domain.
type Credentials struct {
	Username, Password string
	Project, Domain    string
	Region             string
}

// Cloud is a session with the APIs.
type Cloud struct {
	// ProjectID is the project that the session works in, and that owns what it creates.
	ProjectID string

	identity, image, compute, network, volume *gophercloud.ServiceClient

	region    string
	catalogue []tokens.CatalogEntry
	progress  ensure.Progress
}

// Connect logs in, waiting for Keystone if it is still starting. The client must reach Services by name.
func Connect(
	ctx context.Context, client *http.Client, credentials Credentials, progress ensure.Progress,
) (*Cloud, error) {
	provider := newProvider(client)
	login := func(ctx context.Context) tokens.CreateResult {
		return tokens.Create(ctx, service(newProvider(client), identityURL), &tokens.AuthOptions{
			Username: credentials.Username, Password: credentials.Password, DomainName: credentials.Domain,
			Scope: tokens.Scope{ProjectName: credentials.Project, DomainName: credentials.Domain},
		})
	}
	provider.ReauthFunc = func(ctx context.Context) error { return provider.SetTokenAndAuthResult(login(ctx)) }

	var token tokens.CreateResult
	var reply struct {
		Project tokens.Project        `json:"project"`
		Catalog []tokens.CatalogEntry `json:"catalog"`
	}
	err := ensure.Retry(ctx, progress, "login to Keystone as "+credentials.Username, func() error {
		token = login(ctx)
		return token.ExtractInto(&reply)
	})
	if err != nil {
		return nil, err
	}
	return &Cloud{
		ProjectID: reply.Project.ID,
		identity:  service(provider, identityURL),
		image:     service(provider, imageURL),
		compute:   service(provider, computeURL),
		network:   service(provider, networkURL),
		volume:    service(provider, volumeURL+url.PathEscape(reply.Project.ID)+"/"),
		region:    credentials.Region,
		catalogue: reply.Catalog,
		progress:  progress,
	}, provider.SetTokenAndAuthResult(token)
}

func newProvider(client *http.Client) *gophercloud.ProviderClient {
	provider := &gophercloud.ProviderClient{HTTPClient: *client}
	provider.UseTokenLock()
	// This hook sees every failure. It only translates: repeating a request without looking first is not safe.
	provider.RetryFunc = func(_ context.Context, _, _ string, _ *gophercloud.RequestOpts, err error, _ uint) error {
		return translate(err)
	}
	return provider
}

func service(provider *gophercloud.ProviderClient, endpoint string) *gophercloud.ServiceClient {
	return &gophercloud.ServiceClient{ProviderClient: provider, Endpoint: endpoint}
}

func translate(err error) error {
	var reply gophercloud.ErrUnexpectedResponseCode
	if !errors.As(err, &reply) {
		return err
	}
	status := &ensure.StatusError{Method: reply.Method, Path: reply.URL, Code: reply.Actual, Body: string(reply.Body)}
	// Neutron learns its availability zones from agents, which register after its API is up.
	if strings.Contains(status.Body, "AvailabilityZoneNotFound") {
		return ensure.Transient(status)
	}
	return status
}
