package keycloak

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/stackctl/stackctl/internal/ensure"
)

const openIDConnect = "openid-connect"

// Client is a confidential OpenID Connect client.
type Client struct {
	ID, Secret   string
	RedirectURIs []string
	// Roles are the client's own, for administrators to give to users.
	Roles []string
	// Audience names the client in its access tokens, as oauth2-proxy requires.
	Audience bool
	// ManagementRoles of realm-management go to the client's service account.
	ManagementRoles []string
}

type client struct {
	ID                        string   `json:"id,omitempty"`
	ClientID                  string   `json:"clientId"`
	Enabled                   bool     `json:"enabled"`
	Protocol                  string   `json:"protocol"`
	Secret                    string   `json:"secret"`
	ClientAuthenticatorType   string   `json:"clientAuthenticatorType"`
	PublicClient              bool     `json:"publicClient"`
	ServiceAccountsEnabled    bool     `json:"serviceAccountsEnabled,omitempty"`
	DirectAccessGrantsEnabled bool     `json:"directAccessGrantsEnabled"`
	RedirectURIs              []string `json:"redirectUris"`
}

// named is any representation of which only the identity matters: a role, a scope, a user.
type named struct {
	ID   string `json:"id,omitempty"`
	Name string `json:"name"`
}

// EnsureClient converges a client of a realm, with its roles.
func (a *Admin) EnsureClient(ctx context.Context, realm string, c Client) error {
	id, err := a.ensureClient(ctx, realm, client{
		ClientID: c.ID, Enabled: true, Protocol: openIDConnect, Secret: c.Secret, ClientAuthenticatorType: "client-secret",
		ServiceAccountsEnabled: len(c.ManagementRoles) > 0, RedirectURIs: slices.Sorted(slices.Values(c.RedirectURIs)),
	})
	if err != nil {
		return err
	}
	path := join(realm, "clients", id)
	for _, name := range c.Roles {
		role := named{Name: name}
		create := func(ctx context.Context) error { return send(ctx, a, http.MethodPost, path+"/roles", role) }
		subject := fmt.Sprintf("role %s of client %s", name, c.ID)
		if err := converge(ctx, a, subject, path+join("roles", name), role, create); err != nil {
			return err
		}
	}
	for _, name := range c.ManagementRoles {
		if err := a.ensureManagementRole(ctx, realm, path, name); err != nil {
			return fmt.Errorf("client %s: %w", c.ID, err)
		}
	}
	if !c.Audience {
		return nil
	}
	return a.ensureMapper(ctx, path, mapper{
		Name: "aud-mapper-" + c.ID, Protocol: openIDConnect, ProtocolMapper: "oidc-audience-mapper",
		Config: map[string]string{"included.client.audience": c.ID, "access.token.claim": "true"},
	})
}

func (a *Admin) ensureClient(ctx context.Context, realm string, want client) (id string, err error) {
	have, err := ensure.Converge(ctx, a.Progress, ensure.Resource[client]{
		Name: fmt.Sprintf("client %s of realm %s", want.ClientID, realm),
		Find: func(ctx context.Context) ([]client, error) { return a.findClients(ctx, realm, want.ClientID) },
		Create: func(ctx context.Context) (client, error) {
			if err := send(ctx, a, http.MethodPost, join(realm, "clients"), want); err != nil {
				return want, err
			}
			return a.client(ctx, realm, want.ClientID)
		},
		Differs: ensure.Like(want),
		Correct: func(ctx context.Context, have client, changes ensure.Changes) (client, error) {
			return have, a.amend(ctx, join(realm, "clients", have.ID), changes)
		},
	})
	return have.ID, err
}

func (a *Admin) findClients(ctx context.Context, realm, clientID string) ([]client, error) {
	found, err := get[[]client](ctx, a, join(realm, "clients")+"?clientId="+url.QueryEscape(clientID))
	for _, c := range found {
		slices.Sort(c.RedirectURIs)
	}
	return found, err
}

func (a *Admin) client(ctx context.Context, realm, clientID string) (client, error) {
	found, err := a.findClients(ctx, realm, clientID)
	if err != nil {
		return client{}, err
	}
	if len(found) == 0 {
		return client{}, fmt.Errorf("realm %s has no client %s", realm, clientID)
	}
	return found[0], nil
}

func (a *Admin) ensureManagementRole(ctx context.Context, realm, clientPath, name string) error {
	var rolePath, grantsPath string
	_, err := ensure.Converge(ctx, a.Progress, ensure.Resource[named]{
		Name: "grant of " + name + " to the service account",
		Find: func(ctx context.Context) ([]named, error) {
			user, err := get[named](ctx, a, clientPath+"/service-account-user")
			if err != nil {
				return nil, err
			}
			management, err := a.client(ctx, realm, "realm-management")
			if err != nil {
				return nil, err
			}
			rolePath = join(realm, "clients", management.ID, "roles", name)
			grantsPath = join(realm, "users", user.ID, "role-mappings", "clients", management.ID)
			return a.findNamed(ctx, grantsPath, name)
		},
		Create: func(ctx context.Context) (named, error) {
			role, err := get[named](ctx, a, rolePath)
			if err != nil {
				return role, err
			}
			return role, send(ctx, a, http.MethodPost, grantsPath, []named{role})
		},
	})
	return err
}

func (a *Admin) findNamed(ctx context.Context, path, name string) ([]named, error) {
	all, err := get[[]named](ctx, a, path)
	return ensure.Keep(all, func(item named) bool { return item.Name == name }), err
}
