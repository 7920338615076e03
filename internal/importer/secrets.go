package importer

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

const endpoints = "openstack_helm_endpoints_"

// serviceSecrets are Atmosphere's generated secrets beside those of the endpoints.
func serviceSecrets() []string {
	return []string{
		"barbican_kek", "heat_auth_encryption_key", "keepalived_password", "keycloak_admin_password", "keycloak_database_password",
		"keystone_keycloak_client_secret", "keystone_oidc_crypto_passphrase", "kube_prometheus_stack_grafana_admin_password",
		"manila_ssh_key", "nova_ssh_key", "octavia_heartbeat_key",
	}
}

func isSecret(name string) bool {
	return slices.Contains(serviceSecrets(), name) || strings.HasPrefix(name, endpoints) &&
		(strings.HasSuffix(name, "_password") || strings.HasSuffix(name, "_secret") || strings.HasSuffix(name, "_secret_key"))
}

// secrets fails on any that it cannot read, because up would then make a new one.
func (c *conversion) secrets() error {
	var errs []error
	for _, name := range c.scope.Names() {
		if !isSecret(name) {
			continue
		}
		switch value, skipped := c.scope.Value(name); value.(type) {
		case string, int:
			c.Secrets[name] = fmt.Sprint(value)
		default:
			reason := skipped[name]
			if reason == nil {
				reason = errors.New("it is not text")
			}
			errs = append(errs, fmt.Errorf("%s: secret %s: %w; put its value there", c.scope.File(name), name, reason))
		}
	}
	if admin := endpoints + "keystone_admin_password"; c.Secrets[admin] == "" && len(errs) == 0 {
		return fmt.Errorf("the inventory lacks %s: put the cloud's secrets into its group_vars", admin)
	}
	for _, name := range serviceSecrets() {
		switch _, found := c.Secrets[name]; {
		case found:
		case c.Cloud.SSHKeys[name] != "":
			c.Secrets[name] = c.Cloud.SSHKeys[name]
		default:
			c.Notes = append(c.Notes, "The inventory lacks the secret "+name+", so up would make a new one.")
		}
	}
	return errors.Join(errs...)
}
