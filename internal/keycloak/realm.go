package keycloak

import (
	"context"
	"net/http"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/ensure"
)

type realm struct {
	ID                  string `json:"id,omitempty"`
	Realm               string `json:"realm"`
	DisplayName         string `json:"displayName,omitempty"`
	Enabled             bool   `json:"enabled"`
	PasswordPolicy      string `json:"passwordPolicy,omitempty"`
	BruteForceProtected *bool  `json:"bruteForceProtected,omitempty"`
	FailureFactor       int    `json:"failureFactor,omitempty"`
}

type requiredAction struct {
	Alias         string `json:"alias,omitempty"`
	Enabled       bool   `json:"enabled"`
	DefaultAction *bool  `json:"defaultAction,omitempty"`
}

// EnsureRealm converges the realm behind a Keystone domain and lets its users set up one-time passwords.
func (a *Admin) EnsureRealm(ctx context.Context, domain config.Domain) error {
	want := realm{
		Realm: domain.Name, DisplayName: domain.Label, Enabled: true, PasswordPolicy: domain.PasswordPolicy,
		BruteForceProtected: domain.BruteForceProtection, FailureFactor: domain.MaxLoginFailures,
	}
	err := converge(ctx, a, "realm "+domain.Name, join(domain.Name), want, func(ctx context.Context) error {
		created := want
		created.ID = domain.Name
		err := send(ctx, a, http.MethodPost, "", created)
		// A token made before the realm carries none of its roles.
		a.token = ""
		return err
	})
	if err != nil {
		return err
	}

	const totp = "CONFIGURE_TOTP"
	path := join(domain.Name, "authentication", "required-actions", totp)
	action := requiredAction{Alias: totp, Enabled: true, DefaultAction: domain.RequireTOTP}
	return converge(ctx, a, "one-time passwords of realm "+domain.Name, path, action, func(ctx context.Context) error {
		provider := map[string]string{"providerId": totp, "name": "Configure OTP"}
		register := join(domain.Name, "authentication", "register-required-action")
		if err := send(ctx, a, http.MethodPost, register, provider); err != nil {
			return err
		}
		changes, err := ensure.Diff(action, requiredAction{})
		if err != nil {
			return err
		}
		return a.amend(ctx, path, changes)
	})
}

// converge handles a thing whose path follows from its name.
func converge[T any](
	ctx context.Context, a *Admin, name, path string, want T, create func(context.Context) error,
) error {
	_, err := ensure.Converge(ctx, a.Progress, ensure.Resource[T]{
		Name:    name,
		Find:    func(ctx context.Context) ([]T, error) { return ensure.Single(get[T](ctx, a, path)) },
		Create:  func(ctx context.Context) (T, error) { return want, create(ctx) },
		Differs: ensure.Like(want),
		Correct: func(ctx context.Context, _ T, changes ensure.Changes) (T, error) {
			return want, a.amend(ctx, path, changes)
		},
	})
	return err
}
