package atmosphere

import (
	"time"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
)

func (c *catalogue) barbican() service {
	return service{
		name: "barbican", summary: "Key manager", estimate: 90 * time.Second,
		endpoints: apiEndpoints + "key_manager",
		images:    identityImages + "bootstrap rabbit_init barbican_api barbican_db_sync",
		values: func(env *spec.Env) (config.Values, error) {
			kek := env.Secrets.Key("barbican_kek")
			return nested(config.Values{
				"conf.barbican.simple_crypto_plugin.kek": kek,
				"conf.simple_crypto_kek_rewrap.old_kek":  kek, // the same key, so that nothing is rewrapped
			}), nil
		},
		after: []spec.Step{c.impliedRoles("barbican")},
	}
}
