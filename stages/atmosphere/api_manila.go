package atmosphere

import (
	"context"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/openstack"
	"github.com/stackctl/stackctl/stack/spec"
)

// manilaFlavorOutput is manila's output for service_instance_flavor_id. The service_image_name is
// cloud.manila.image.name.
const manilaFlavorOutput = "flavor-id"

// shareSecurityGroup is Manila's service_instance_security_group.
const shareSecurityGroup = "manila-service-security-group"

// manilaResources makes the share servers' flavor, security group and image. It goes before the
// chart, and needs keystone, glance, nova and neutron.
func (c *catalogue) manilaResources() spec.Step {
	settings := c.cfg.Cloud.Manila
	return spec.Step{Name: "resources", Needs: []string{"keystone", "glance", "nova", "neutron"}, Action: prefetching(
		[]config.GuestImage{settings.Image},
		c.cloudAction("create the share servers' flavor, security group and image", dependsOn(settings),
			func(ctx context.Context, env *spec.Env, cloud *openstack.Cloud) error {
				flavorID, err := cloud.EnsureFlavor(ctx, settings.Flavor)
				if err != nil {
					return err
				}
				env.Publish(manilaFlavorOutput, flavorID)
				_, projectID, err := ensureServiceProject(ctx, cloud)
				if err != nil {
					return err
				}
				if _, err := cloud.EnsureSecurityGroup(ctx, projectID, shareSecurityGroup, []openstack.Rule{
					{Protocol: "tcp", Port: 22}, {Protocol: "tcp", Port: 111}, {Protocol: "tcp", Port: 2049}, {Protocol: "icmp"},
				}); err != nil {
					return err
				}
				_, err = ensureImage(ctx, env, cloud, settings.Image)
				return err
			}))}
}

// manilaQuotas lifts the quotas of project service, which owns the share servers. It may go anywhere
// in its stage, and needs keystone, nova, neutron and, if it is on, cinder.
func (c *catalogue) manilaQuotas() spec.Step {
	return spec.Step{Name: "quotas", Needs: c.quotaServices(), Action: c.cloudAction(
		"lift the quotas of project service", dependsOn(c.quotaServices()),
		func(ctx context.Context, _ *spec.Env, cloud *openstack.Cloud) error {
			_, projectID, err := ensureServiceProject(ctx, cloud)
			if err != nil {
				return err
			}
			return cloud.LiftQuotas(ctx, projectID, c.enabled("cinder"))
		})}
}
