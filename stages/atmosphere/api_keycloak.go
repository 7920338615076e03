package atmosphere

import (
	"context"
	"slices"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/keycloak"
	"github.com/stackctl/stackctl/stack/spec"
)

// keycloakRealms makes each domain's realm with Keystone's client in it. It goes last in the stage keycloak.
func (c *catalogue) keycloakRealms() spec.Step {
	client := func(env *spec.Env) keycloak.Client {
		return keycloak.Client{
			ID: "keystone", Secret: keystoneClientSecret(env), ManagementRoles: []string{"view-users"},
			RedirectURIs: []string{c.keystoneRedirectURL(), c.horizonLogoutURL()},
		}
	}
	return spec.Step{Name: "realms", AfterReady: true, Action: &spec.Action{
		Summary: "set up Keycloak's realms and Keystone's client",
		Inputs:  func(env *spec.Env) []string { return []string{asInput(c.realms()), asInput(client(env))} },
		Run: asKeycloakAdmin(func(ctx context.Context, env *spec.Env, admin *keycloak.Admin) error {
			for _, realm := range c.realms() {
				if err := admin.EnsureRealm(ctx, realm); err != nil {
					return err
				}
			}
			for _, domain := range c.cfg.Cloud.Domains {
				if err := admin.EnsureClient(ctx, domain.Name, client(env)); err != nil {
					return err
				}
			}
			return nil
		}),
	}}
}

// operatorsRealm is where the users of the monitoring pages log in, whether or not it is also a domain.
const operatorsRealm = "atmosphere"

func (c *catalogue) realms() []config.Domain {
	realms := c.cfg.Cloud.Domains
	declared := slices.ContainsFunc(realms, func(d config.Domain) bool { return d.Name == operatorsRealm })
	if declared || !c.enabled(prometheusStack) {
		return realms
	}
	return append(slices.Clone(realms), config.Domain{Name: operatorsRealm, Label: "Atmosphere"})
}

// monitoringClients registers Alertmanager, Grafana and Prometheus in Keycloak. It needs keycloak, and
// reads the secrets of loginSecretsStep.
func (c *catalogue) monitoringClients() spec.Step {
	client := func(id string, roles []string, paths ...string) keycloak.Client {
		for i, path := range paths {
			paths[i] = "https://" + c.hostname(id) + path
		}
		return keycloak.Client{ID: id, Roles: roles, RedirectURIs: paths, Audience: true}
	}
	clients := []keycloak.Client{
		client("alertmanager", []string{"member"}, "/oauth2/callback"),
		client("grafana", []string{"admin", "editor", "viewer"}, "/login", "/login/generic_oauth"),
		client("prometheus", []string{"member"}, "/oauth2/callback"),
	}
	return spec.Step{Name: "keycloak-clients", Needs: []string{"keycloak"}, AfterReady: true, Action: &spec.Action{
		Summary: "register the monitoring pages in Keycloak",
		Inputs:  dependsOn(clients),
		Run: asKeycloakAdmin(func(ctx context.Context, env *spec.Env, admin *keycloak.Admin) (err error) {
			for _, client := range clients {
				name := loginSecret(client.ID, "client-secret")
				if client.Secret, err = secretValue(ctx, env, monitoringNamespace, name, "password"); err != nil {
					return err
				}
				if err := admin.EnsureClient(ctx, operatorsRealm, client); err != nil {
					return err
				}
			}
			return admin.EnsureRolesInIDToken(ctx, operatorsRealm)
		}),
	}}
}

func asKeycloakAdmin(work func(context.Context, *spec.Env, *keycloak.Admin) error) spec.Func {
	return func(ctx context.Context, env *spec.Env) error {
		client := serviceClient(env)
		defer client.CloseIdleConnections()
		return work(ctx, env, &keycloak.Admin{
			HTTP: client, URL: "http://keycloak.auth-system.svc.cluster.local",
			Username: "admin", Password: env.Secrets.Password("keycloak_admin_password"), Progress: env.Progress,
		})
	}
}
