package atmosphere

import (
	"context"
	"strconv"

	"github.com/stackctl/stackctl/internal/openstack"
	"github.com/stackctl/stackctl/stack/spec"
)

// designateProjectOutput is designate's output: the ID of project service.
const designateProjectOutput = "service-project-id"

// keystoneResources makes the domain and project service, the configured domains and, with Keycloak on,
// their federation. It goes last in the stage keystone, and never talks to Keycloak.
func (c *catalogue) keystoneResources() spec.Step {
	inputs := []string{strconv.FormatBool(c.federated())}
	for _, domain := range c.cfg.Cloud.Domains {
		inputs = append(inputs, c.realmURL(domain.Name))
	}
	return spec.Step{Name: "domains", AfterReady: true, Action: c.cloudAction(
		"create Keystone's domains and federation", dependsOn(inputs),
		func(ctx context.Context, _ *spec.Env, cloud *openstack.Cloud) error {
			if _, _, err := ensureServiceProject(ctx, cloud); err != nil {
				return err
			}
			for _, domain := range c.cfg.Cloud.Domains {
				id, err := cloud.EnsureDomain(ctx, domain.Name)
				if err == nil && c.federated() {
					err = cloud.EnsureFederation(ctx, domain.Name, id, c.realmURL(domain.Name))
				}
				if err != nil {
					return err
				}
			}
			return nil
		})}
}

func ensureServiceProject(ctx context.Context, cloud *openstack.Cloud) (domainID, projectID string, err error) {
	if domainID, err = cloud.EnsureDomain(ctx, "service"); err != nil {
		return "", "", err
	}
	projectID, err = cloud.EnsureProject(ctx, domainID, "service")
	return domainID, projectID, err
}

// impliedRoles opens barbican or octavia to a project's ordinary members. It needs keystone, and
// makes the roles itself, so it may go anywhere in its stage.
func (c *catalogue) impliedRoles(stage string) spec.Step {
	rules := map[string][][2]string{
		"barbican": {{"member", "creator"}},
		"octavia":  {{"member", "load-balancer_member"}, {"reader", "load-balancer_observer"}},
	}[stage]
	return spec.Step{Name: "implied-roles", Needs: []string{"keystone"}, Action: c.cloudAction(
		"add the roles that member and reader imply", dependsOn(rules),
		func(ctx context.Context, _ *spec.Env, cloud *openstack.Cloud) error {
			for _, rule := range rules {
				if err := cloud.EnsureImpliedRole(ctx, rule[0], rule[1]); err != nil {
					return err
				}
			}
			return nil
		})}
}

// objectStoreIdentity makes the gateway's user rgw-REGION and the service swift. It needs keystone.
func (c *catalogue) objectStoreIdentity() spec.Step {
	const path = "/swift/v1/%(tenant_id)s"
	swift := openstack.Service{
		Name: "swift", Type: "object-store", Description: "OpenStack Object Storage",
		PublicURL:   "https://" + c.hostname("object-store") + path,
		InternalURL: "http://rook-ceph-rgw-ceph.openstack.svc.cluster.local" + path,
	}
	user := "rgw-" + c.cfg.Region
	password := func(env *spec.Env) string {
		return endpointSecret(env, "rgw_keystone_password")
	}
	return spec.Step{Name: "identity", Needs: []string{"keystone"}, Action: c.cloudAction(
		"register the object store in Keystone",
		func(env *spec.Env) []string { return []string{asInput(swift), user, password(env)} },
		func(ctx context.Context, env *spec.Env, cloud *openstack.Cloud) error {
			domainID, projectID, err := ensureServiceProject(ctx, cloud)
			if err != nil {
				return err
			}
			userID, err := cloud.EnsureUser(ctx, domainID, user, password(env))
			if err != nil {
				return err
			}
			if err := cloud.EnsureGrant(ctx, projectID, userID, "admin"); err != nil {
				return err
			}
			return cloud.EnsureService(ctx, swift)
		})}
}

// designateProject publishes designateProjectOutput. It goes before Designate's chart, and needs keystone.
func (c *catalogue) designateProject() spec.Step {
	return spec.Step{Name: "project", Needs: []string{"keystone"}, Action: c.cloudAction(
		"look up the project that owns managed records", dependsOn("service"),
		func(ctx context.Context, env *spec.Env, cloud *openstack.Cloud) error {
			_, id, err := ensureServiceProject(ctx, cloud)
			if err == nil {
				env.Publish(designateProjectOutput, id)
			}
			return err
		})}
}
