package atmosphere

import (
	"context"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/database"
	"github.com/stackctl/stackctl/stack/spec"
)

// keycloakDatabase makes the database and user keycloak. It goes before Keycloak's chart, and needs percona.
func (c *catalogue) keycloakDatabase() spec.Step {
	account := func(env *spec.Env) database.Account {
		password := env.Secrets.Password("keycloak_database_password")
		return database.Account{Database: "keycloak", User: "keycloak", Password: password}
	}
	return spec.Step{Name: "database", Needs: []string{"percona"}, Action: &spec.Action{
		Summary: "create Keycloak's database and user",
		Inputs:  func(env *spec.Env) []string { return []string{c.sqlAdmin(env).Server.Host, asInput(account(env))} },
		Run: func(ctx context.Context, env *spec.Env) error {
			return c.sqlAdmin(env).EnsureAccount(ctx, account(env))
		},
	}}
}

// relaxStrictMode is the Before of Keycloak's chart, whose migrations Percona's strict mode would refuse.
func (c *catalogue) relaxStrictMode() spec.Func { return c.setStrictMode(database.Permissive) }

// restoreStrictMode is the After that goes with relaxStrictMode.
func (c *catalogue) restoreStrictMode() spec.Func { return c.setStrictMode(database.Master) }

func (c *catalogue) setStrictMode(mode database.StrictMode) spec.Func {
	return func(ctx context.Context, env *spec.Env) error {
		// The setting is server-wide, and someone else's server is theirs to set.
		if c.cfg.Database.Existing != nil {
			return nil
		}
		return c.sqlAdmin(env).SetStrictMode(ctx, mode)
	}
}

func (c *catalogue) sqlAdmin(env *spec.Env) database.Admin {
	admin := database.Admin{Connect: env.Outside.Database, Progress: env.Progress}
	if existing := c.cfg.Database.Existing; existing != nil {
		admin.Server = *existing
		return admin
	}
	admin.Server = config.Server{
		Host: "percona-xtradb-haproxy.openstack.svc.cluster.local", Port: 3306, Username: "root",
		Password: config.Secret(perconaPassword(env, "root")),
	}
	return admin
}
