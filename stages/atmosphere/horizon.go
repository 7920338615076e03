package atmosphere

import (
	"time"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
)

func (c *catalogue) horizon() service {
	return service{
		name: "horizon", summary: "Dashboard", estimate: 2 * time.Minute, trusts: true,
		uses:      c.ifEnabled("keycloak"),
		endpoints: "identity oslo_db oslo_cache dashboard",
		images:    databaseImages + "horizon horizon_db_sync",
		values:    c.horizonValues,
	}
}

func (c *catalogue) horizonValues(env *spec.Env) (config.Values, error) {
	settings := config.Values{
		"allowed_hosts":            []any{c.hostname("dashboard")},
		"horizon_secret_key":       env.Secrets.Password("horizon_secret_key"),
		"raw.OPENSTACK_SSL_CACERT": systemTrustFile,
	}
	if c.cfg.Storage.None {
		settings["openstack_cinder_features.enable_backup"] = "False"
	}
	if c.federated() {
		var choices []any
		for _, domain := range c.cfg.Cloud.Domains {
			choices = append(choices, config.Values{
				"name": domain.Name, "label": domain.Label, "idp": domain.Name, "protocol": "openid",
			})
		}
		settings["auth.idp_mapping"] = choices
		settings["auth.sso"] = config.Values{"enabled": true, "initial_choice": c.cfg.Cloud.Domains[0].Name}
		settings["raw.WEBSSO_KEYSTONE_URL"] = "https://" + c.hostname("identity") + "/v3"
		settings["raw.LOGOUT_URL"] = c.keystoneRedirectURL() + "?logout=" + c.horizonLogoutURL()
	}
	return nested(config.Values{
		"conf.horizon.local_settings.config": nested(settings),
		"pod.mounts":                         mounts{}.trust(c.signer()).in("horizon"),
	}), nil
}
