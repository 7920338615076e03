package keycloak

import (
	"context"
	"fmt"
	"maps"
	"net/http"

	"github.com/stackctl/stackctl/internal/ensure"
)

type mapper struct {
	ID             string            `json:"id,omitempty"`
	Name           string            `json:"name"`
	Protocol       string            `json:"protocol"`
	ProtocolMapper string            `json:"protocolMapper"`
	Config         map[string]string `json:"config"`
}

// EnsureRolesInIDToken puts a user's client roles into the ID token, where Grafana reads them.
func (a *Admin) EnsureRolesInIDToken(ctx context.Context, realm string) error {
	var scopes []named
	err := ensure.Retry(ctx, a.Progress, "client scopes of realm "+realm, func() (err error) {
		scopes, err = a.findNamed(ctx, join(realm, "client-scopes"), "roles")
		return err
	})
	if err != nil {
		return err
	}
	if len(scopes) == 0 {
		return fmt.Errorf("realm %s has lost its built-in client scope \"roles\"", realm)
	}
	return a.ensureMapper(ctx, join(realm, "client-scopes", scopes[0].ID), mapper{
		Name: "client roles", Protocol: openIDConnect, ProtocolMapper: "oidc-usermodel-client-role-mapper",
		Config: map[string]string{
			"claim.name": "resource_access.${client_id}.roles", "multivalued": "true",
			"access.token.claim": "true", "id.token.claim": "true",
		},
	})
}

// ensureMapper converges a protocol mapper of the client or scope at owner.
func (a *Admin) ensureMapper(ctx context.Context, owner string, want mapper) error {
	path := owner + "/protocol-mappers/models"
	_, err := ensure.Converge(ctx, a.Progress, ensure.Resource[mapper]{
		Name: fmt.Sprintf("mapper %q", want.Name),
		Find: func(ctx context.Context) ([]mapper, error) {
			all, err := get[[]mapper](ctx, a, path)
			return ensure.Keep(all, func(m mapper) bool { return m.Name == want.Name }), err
		},
		Create: func(ctx context.Context) (mapper, error) { return want, send(ctx, a, http.MethodPost, path, want) },
		Differs: func(have mapper) (ensure.Changes, error) {
			// Keycloak adds settings of its own, which must stay.
			merged := want
			merged.Config = map[string]string{}
			maps.Copy(merged.Config, have.Config)
			maps.Copy(merged.Config, want.Config)
			return ensure.Diff(merged, have)
		},
		Correct: func(ctx context.Context, have mapper, changes ensure.Changes) (mapper, error) {
			return have, a.amend(ctx, path+join(have.ID), changes)
		},
	})
	return err
}
