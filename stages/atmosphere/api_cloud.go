package atmosphere

import (
	"context"
	"errors"
	"fmt"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/openstack"
	"github.com/stackctl/stackctl/stack/spec"
)

// novaFlavors makes cloud.flavors. It goes last in the stage nova, and needs keystone.
func (c *catalogue) novaFlavors() spec.Step {
	flavors := c.cfg.Cloud.Flavors
	return spec.Step{Name: "flavors", Needs: []string{"keystone"}, AfterReady: true, Action: c.cloudAction(
		"create the flavors", dependsOn(flavors), ensureEach(flavors, (*openstack.Cloud).EnsureFlavor))}
}

// neutronNetworks makes cloud.networks. It goes last in the stage neutron, and needs keystone.
func (c *catalogue) neutronNetworks() spec.Step {
	networks := c.cfg.Cloud.Networks
	return spec.Step{Name: "networks", Needs: []string{"keystone"}, AfterReady: true, Action: c.cloudAction(
		"create the networks", dependsOn(networks), ensureEach(networks, (*openstack.Cloud).EnsureNetwork))}
}

// glanceImages uploads cloud.images. It goes last in the stage glance, and needs keystone.
func (c *catalogue) glanceImages() spec.Step {
	return spec.Step{
		Name: "images", Needs: []string{"keystone"}, AfterReady: true,
		Action: c.uploadAction(c.cfg.Cloud.Images),
	}
}

// magnumImages uploads the images of Kubernetes nodes. It needs keystone and glance. Magnum's chart
// does not depend on them, so it goes last.
func (c *catalogue) magnumImages() spec.Step {
	return spec.Step{
		Name: "images", Needs: []string{"keystone", "glance"},
		Action: c.uploadAction(c.cfg.Cloud.Magnum.Images),
	}
}

// ensureEach goes on after a failure, so that one bad item does not keep the others from the cloud.
func ensureEach[T any](items []T, ensure func(*openstack.Cloud, context.Context, T) (string, error)) cloudWork {
	return func(ctx context.Context, _ *spec.Env, cloud *openstack.Cloud) (failures error) {
		for _, item := range items {
			_, err := ensure(cloud, ctx, item)
			failures = errors.Join(failures, err)
			if ctx.Err() != nil {
				break
			}
		}
		return failures
	}
}

func (c *catalogue) uploadAction(images []config.GuestImage) *spec.Action {
	return prefetching(images, c.cloudAction("upload the images", dependsOn(images),
		func(ctx context.Context, env *spec.Env, cloud *openstack.Cloud) error {
			upload := func(cloud *openstack.Cloud, ctx context.Context, image config.GuestImage) (string, error) {
				return ensureImage(ctx, env, cloud, image)
			}
			return ensureEach(images, upload)(ctx, env, cloud)
		}))
}

// prefetching has the images downloaded while the stages before the action are still being installed.
func prefetching(images []config.GuestImage, action *spec.Action) *spec.Action {
	action.Prefetch = func(ctx context.Context, env *spec.Env) (failures error) {
		for _, image := range images {
			_, err := env.Outside.Download(ctx, image.URL, image.Checksum, func(_, _ int64) {})
			failures = errors.Join(failures, err)
		}
		return failures
	}
	return action
}

func ensureImage(ctx context.Context, env *spec.Env, cloud *openstack.Cloud, image config.GuestImage) (string, error) {
	return cloud.EnsureImage(ctx, image, func(ctx context.Context) (string, error) {
		const step = 64 << 20
		reported := int64(-1)
		return env.Outside.Download(ctx, image.URL, image.Checksum, func(done, _ int64) {
			if done/step != reported {
				reported = done / step
				env.Progress(fmt.Sprintf("downloading image %s: %d MiB", image.Name, done>>20))
			}
		})
	})
}
