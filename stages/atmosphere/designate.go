package atmosphere

import (
	"time"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
)

func (c *catalogue) designate() service {
	return service{
		name: "designate", summary: "DNS zones", estimate: 2 * time.Minute,
		endpoints: apiEndpoints + "dns",
		images: identityImages + "bootstrap rabbit_init designate_api designate_central designate_db_sync " +
			"designate_mdns designate_producer designate_sink designate_worker",
		values: func(env *spec.Env) (config.Values, error) {
			return nested(config.Values{
				"endpoints.mdns.host_fqdn_override.default":                 c.hostname("dns"),
				"conf.designate.service:central.managed_resource_tenant_id": env.Output("designate", designateProjectOutput).Text,
			}), nil
		},
		before: []spec.Step{c.designateProject()},
	}
}
