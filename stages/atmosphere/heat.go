package atmosphere

import (
	"time"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
)

func (c *catalogue) heat() service {
	return service{
		name: "heat", summary: "Orchestration", estimate: 2 * time.Minute, trusts: true,
		endpoints: apiEndpoints + "orchestration cloudformation",
		images: identityImages + "bootstrap rabbit_init heat_api heat_cfn heat_cloudwatch heat_db_sync " +
			"heat_engine heat_engine_cleaner heat_purge_deleted",
		slowProbes: []container{{"heat-api", 0}, {"heat-cfn", 0}},
		values: func(env *spec.Env) (config.Values, error) {
			return nested(config.Values{
				"endpoints.identity.auth.heat_trustee":       c.serviceUser("heat_trustee", env),
				"endpoints.identity.auth.heat_stack_user":    c.serviceUser("heat_stack_user", env),
				"conf.heat.DEFAULT.auth_encryption_key":      env.Secrets.Password("heat_auth_encryption_key"),
				"conf.heat.DEFAULT.region_name_for_services": c.cfg.Region,
				"conf.heat.ec2authtoken.auth_uri":            keystoneInternalURL,
				// The engine calls Keystone by its public name.
				"conf.heat.clients_keystone.ca_file": systemTrustFile,
				"pod.mounts":                         mounts{}.trust(c.signer()).in("heat_engine"),
			}), nil
		},
	}
}
