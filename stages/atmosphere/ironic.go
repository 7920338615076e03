package atmosphere

import (
	"time"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
)

func (c *catalogue) ironic() service {
	return service{
		name: "ironic", summary: "Bare metal", estimate: 3 * time.Minute,
		endpoints: apiEndpoints + "baremetal image network",
		images: identityImages + "bootstrap rabbit_init ironic_api ironic_conductor ironic_db_sync " +
			"ironic_pxe ironic_pxe_init ironic_pxe_http " +
			"ironic_manage_cleaning_network ironic_retrive_cleaning_network ironic_retrive_swift_config",
		values: func(env *spec.Env) (config.Values, error) {
			network := c.cfg.Cloud.Ironic.Network.Name
			return nested(config.Values{
				"conf.ironic.neutron": config.Values{
					"cleaning_network": network, "inspection_network": network,
					"provisioning_network": network, "rescuing_network": network,
				},
				"endpoints.object_store.auth.glance.tmpurlkey": env.Secrets.Password("ironic_temporary_url_key"),
				"conf.ironic.conductor.deploy_kernel":          env.Output("ironic", ironicKernelOutput).Text,
				"conf.ironic.conductor.deploy_ramdisk":         env.Output("ironic", ironicRamdiskOutput).Text,
			}), nil
		},
		before: []spec.Step{c.ironicResources()},
	}
}
