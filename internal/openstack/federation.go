package openstack

import (
	"context"

	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/federation"
)

type identityProvider struct {
	ref
	DomainID  string   `json:"domain_id"`
	Enabled   bool     `json:"enabled"`
	RemoteIDs []string `json:"remote_ids"`
}

type mapping struct {
	ref
	Rules []federation.MappingRule `json:"rules"`
}

type protocol struct {
	ref
	MappingID string `json:"mapping_id"`
}

// EnsureFederation lets the users of an OpenID Connect issuer log in to a domain. The identity
// provider is named after the domain. Keystone does not contact the issuer for this.
func (c *Cloud) EnsureFederation(ctx context.Context, domain, domainID, issuer string) error {
	providers := c.keystone("OS-FEDERATION/identity_providers", "identity_provider")
	provider := identityProvider{DomainID: domainID, Enabled: true, RemoteIDs: []string{issuer}}
	if _, err := converge(ctx, c, addressed(providers, domain, provider)); err != nil {
		return err
	}

	mappingID := domain + "-openid"
	rule := federation.MappingRule{
		Remote: []federation.RuleRemote{{Type: "OIDC-sub"}, {Type: "OIDC-preferred_username"}},
		Local: []federation.RuleLocal{{User: &federation.RuleUser{
			Type: new(federation.UserTypeLocal), ID: "{0}", Name: "{1}", Domain: &federation.Domain{Name: domain},
		}}},
	}
	mappings := c.keystone("OS-FEDERATION/mappings", "mapping")
	wantedMapping := addressed(mappings, mappingID, mapping{Rules: []federation.MappingRule{rule}})
	if _, err := converge(ctx, c, wantedMapping); err != nil {
		return err
	}

	protocols := c.keystone(providers.item(domain)+"/protocols", "protocol")
	_, err := converge(ctx, c, addressed(protocols, "openid", protocol{MappingID: mappingID}))
	return err
}
