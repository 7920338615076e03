package atmosphere

import (
	"context"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/openstack"
	"github.com/stackctl/stackctl/stack/spec"
)

// The outputs of ironic, with the settings that take them. The settings that name a network take
// cloud.ironic.network.name.
const (
	ironicKernelOutput  = "kernel-id"  // deploy_kernel
	ironicRamdiskOutput = "ramdisk-id" // deploy_ramdisk
)

// ironicResources makes the bare-metal network and uploads the agent. It goes before the chart, and
// needs keystone, glance and neutron.
func (c *catalogue) ironicResources() spec.Step {
	settings := c.cfg.Cloud.Ironic
	images := []config.GuestImage{settings.Kernel, settings.Ramdisk}
	return spec.Step{Name: "resources", Needs: []string{"keystone", "glance", "neutron"}, Action: prefetching(images,
		c.cloudAction("create the bare-metal network and upload the agent", dependsOn(settings),
			func(ctx context.Context, env *spec.Env, cloud *openstack.Cloud) error {
				if settings.Network.Type == "" {
					env.Notice("network " + settings.Network.Name +
						" reaches no physical machine: set cloud.ironic.network.type to vlan")
				}
				if _, err := cloud.EnsureNetwork(ctx, settings.Network); err != nil {
					return err
				}
				for i, output := range []string{ironicKernelOutput, ironicRamdiskOutput} {
					id, err := ensureImage(ctx, env, cloud, images[i])
					if err != nil {
						return err
					}
					env.Publish(output, id)
				}
				return nil
			}))}
}
