package openstack

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/tokens"

	"github.com/stackctl/stackctl/internal/ensure"
)

// entity is a domain, project, role or user.
type entity struct {
	ref
	Name     string `json:"name"`
	DomainID string `json:"domain_id,omitempty"`
	Enabled  bool   `json:"enabled,omitempty"`
	Password string `json:"password,omitempty"`
}

func (c *Cloud) keystone(path, key string) kind {
	return kind{api: c.identity, path: path, key: key, update: http.MethodPatch}
}

func (c *Cloud) entity(key string, want entity) ensure.Resource[entity] {
	filter := url.Values{"name": {want.Name}}
	if want.DomainID != "" {
		filter.Set("domain_id", want.DomainID)
	}
	return listed(c.keystone(key+"s", key), want.Name, filter, want)
}

// EnsureDomain converges a domain and returns its ID.
func (c *Cloud) EnsureDomain(ctx context.Context, name string) (string, error) {
	return converge(ctx, c, c.entity("domain", entity{Name: name, Enabled: true}))
}

// EnsureProject converges a project and returns its ID.
func (c *Cloud) EnsureProject(ctx context.Context, domainID, name string) (string, error) {
	return converge(ctx, c, c.entity("project", entity{Name: name, DomainID: domainID, Enabled: true}))
}

// EnsureUser converges a user and returns its ID. Setting a password revokes the user's tokens,
// so it is set only if a login shows that it is wrong.
func (c *Cloud) EnsureUser(ctx context.Context, domainID, name, password string) (string, error) {
	user := c.entity("user", entity{Name: name, DomainID: domainID, Enabled: true, Password: password})
	user.Differs = func(have entity) (ensure.Changes, error) {
		anonymous := service(newProvider(&c.identity.HTTPClient), identityURL)
		err := tokens.Create(ctx, anonymous, &tokens.AuthOptions{UserID: have.ID, Password: password}).Err
		if ensure.Status(err) != http.StatusUnauthorized {
			return nil, err
		}
		quoted, err := json.Marshal(password)
		return ensure.Changes{"password": quoted, "enabled": json.RawMessage("true")}, err
	}
	return converge(ctx, c, user)
}

// EnsureGrant gives a user a role in a project.
func (c *Cloud) EnsureGrant(ctx context.Context, projectID, userID, role string) error {
	roleID, err := converge(ctx, c, c.entity("role", entity{Name: role}))
	if err != nil {
		return err
	}
	grant := fmt.Sprintf("projects/%s/users/%s/roles/%s", projectID, userID, roleID)
	return c.ensureLink(ctx, "grant of role "+role, grant)
}

// EnsureImpliedRole makes one role imply another, creating either if need be.
func (c *Cloud) EnsureImpliedRole(ctx context.Context, prior, implied string) error {
	var ids [2]string
	for i, name := range []string{prior, implied} {
		var err error
		if ids[i], err = converge(ctx, c, c.entity("role", entity{Name: name})); err != nil {
			return err
		}
	}
	subject := fmt.Sprintf("rule that %s implies %s", prior, implied)
	return c.ensureLink(ctx, subject, fmt.Sprintf("roles/%s/implies/%s", ids[0], ids[1]))
}

// ensureLink converges a relation, which has a path but no content.
func (c *Cloud) ensureLink(ctx context.Context, name, path string) error {
	_, err := ensure.Converge(ctx, c.progress, ensure.Resource[string]{
		Name: name,
		Find: func(ctx context.Context) ([]string, error) {
			return ensure.Single(path, call(ctx, c.identity, http.MethodHead, path, &gophercloud.RequestOpts{}))
		},
		Create: func(ctx context.Context) (string, error) {
			return path, call(ctx, c.identity, http.MethodPut, path, &gophercloud.RequestOpts{})
		},
	})
	return err
}
