package openstack

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/stackctl/stackctl/internal/ensure"
)

// maxDeletions is how often Nova may give up on deleting a server before that counts as lasting.
const maxDeletions = 3

// RemoveTrial deletes all that Boot and Float have made, in any run. It goes on after a failure, and reports each.
func (c *Cloud) RemoveTrial(ctx context.Context) error {
	// The server goes after what can go without it, since its deletion may use up the time.
	return errors.Join(
		c.removeAll(ctx, c.neutron("floatingips", "floatingip"), "description", nil),
		c.removeAll(ctx, c.neutron("routers", "router"), "name", c.detach),
		c.removeServers(ctx),
		c.removeAll(ctx, c.neutron("networks", "network"), "name", nil),
		c.removeAll(ctx, c.neutron("security-groups", "security_group"), "name", nil),
	)
}

// removeAll deletes the trial's things of one kind. prepare, if set, runs before each deletion.
func (c *Cloud) removeAll(ctx context.Context, k kind, field string,
	prepare func(context.Context, string) error) error {
	type named struct {
		ref
		Name        string `json:"name"`
		Description string `json:"description"`
	}
	return ensure.Retry(ctx, c.progress, "deletion of "+k.key+" "+TrialName, func() error {
		found, err := read[[]named](ctx, k.api, k.path+"?"+c.trialFilter(field).Encode(), k.key+"s")
		if ensure.Status(err) == http.StatusNotFound { // a cloud without routers
			return nil
		}
		for _, thing := range found {
			// Neutron may ignore a filter that it does not know.
			if map[string]string{"name": thing.Name, "description": thing.Description}[field] != TrialName {
				continue
			}
			if prepare != nil {
				if err := prepare(ctx, thing.ID); err != nil {
					return err
				}
			}
			if err := remove(ctx, k.api, k.item(thing.ID)); err != nil {
				return err
			}
		}
		return err
	})
}

// detach takes the trial's subnet off a router.
func (c *Cloud) detach(ctx context.Context, routerID string) error {
	subnets, err := read[[]ref](ctx, c.network, "subnets?"+c.trialFilter("name").Encode(), "subnets")
	for _, s := range subnets {
		_, err := act[string](ctx, c.network, http.MethodPut, "routers/"+routerID+"/remove_router_interface", "port_id",
			map[string]string{"subnet_id": s.ID})
		if err != nil && ensure.Status(err) != http.StatusNotFound {
			return err
		}
	}
	return err
}

func (c *Cloud) removeServers(ctx context.Context) error {
	asked := map[string]int{}
	return ensure.Retry(ctx, c.progress, "deletion of server "+TrialName, func() error {
		found, err := c.trialServers(ctx)
		if err != nil || len(found) == 0 {
			return err
		}
		// Nova sets the task before it answers, and clears it when it gives up.
		for _, s := range found {
			if asked[s.ID] > 0 && s.Task == "deleting" {
				continue
			}
			if asked[s.ID] >= maxDeletions && s.Status == "ERROR" {
				return fmt.Errorf("failed %d times, and %s", asked[s.ID], s.state())
			}
			if err := remove(ctx, c.compute, "servers/"+s.ID); err != nil {
				return err
			}
			asked[s.ID]++
		}
		return ensure.Transient(errors.New(found[0].state()))
	})
}
