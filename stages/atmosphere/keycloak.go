package atmosphere

import (
	"context"
	"net"
	"strconv"
	"time"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
)

const keycloakNamespace = "auth-system"

func (c *catalogue) keycloakStage() spec.Stage {
	chart := releaseStep(keycloakNamespace, "keycloak", c.keycloakLayers)
	chart.Lock, chart.Before, chart.After = "percona-strict-mode", c.relaxStrictMode(), c.restoreStrictMode()

	host := c.hostname("keycloak")
	public := ingress(keycloakNamespace, "keycloak", host, "keycloak", 80, nil)
	mapsIn(mapAt(public.Object, "spec")["tls"])[0]["secretName"] = c.keycloakCertificate()
	entry := needing(fixedStep("ingress", keycloakNamespace, public), "ingress-nginx", "cluster-issuer")

	return spec.Stage{
		Name: "keycloak", Summary: "Single sign-on for the dashboard and monitoring",
		Timeout: 20 * time.Minute, Estimate: 150 * time.Second,
		Steps: []spec.Step{c.keycloakDatabase(), chart, entry, c.keycloakRealms()},
	}
}

func (c *catalogue) keycloakLayers(_ context.Context, env *spec.Env) ([]config.Values, error) {
	host, port := "percona-xtradb-haproxy.openstack", 3306
	if existing := c.cfg.Database.Existing; existing != nil {
		host, port = existing.Host, existing.Port
	}
	return []config.Values{
		valueAt("image", c.registryImage("keycloak")),
		valueAt("auth.adminPassword", env.Secrets.Password("keycloak_admin_password")),
		valueAt("externalDatabase", config.Values{
			"host": host, "port": int64(port), "password": env.Secrets.Password("keycloak_database_password"),
		}),
		// The image is Keycloak's own, which does not read the variables that the chart sets for Bitnami's.
		valueAt("extraEnvVars", anyList(
			envVar("KC_FEATURES", "token-exchange,admin-fine-grained-authz"),
			envVar("KC_PROXY", "edge"),
			envVar("KC_DB", "mysql"),
			envVar("KC_DB_URL", "jdbc:mysql://"+net.JoinHostPort(host, strconv.Itoa(port))+"/keycloak"),
			envVar("KC_DB_USERNAME", "keycloak"),
			envFromSecret("KC_DB_PASSWORD", "keycloak-externaldb", "db-password"),
		)),
	}, nil
}
