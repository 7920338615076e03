package openstack

import (
	"cmp"
	"context"
	"net/http"
	"net/url"

	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/flavors"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/ensure"
)

type flavor struct {
	ref
	Name      string `json:"name"`
	VCPUs     int    `json:"vcpus"`
	RAM       int    `json:"ram"`
	Disk      int    `json:"disk"`
	Ephemeral int    `json:"OS-FLV-EXT-DATA:ephemeral"`
	Swap      int    `json:"swap"`
	Public    bool   `json:"os-flavor-access:is_public"`
}

// EnsureFlavor converges a flavor and returns its ID.
func (c *Cloud) EnsureFlavor(ctx context.Context, f config.Flavor) (string, error) {
	want := flavor{ref{f.ID}, f.Name, f.VCPUs, f.RAM, f.Disk, f.Ephemeral, f.Swap, !f.Private}
	resource := c.newFlavor(want)
	resource.Differs = ensure.Like(want)
	resource.Correct = func(ctx context.Context, have flavor, _ ensure.Changes) (flavor, error) {
		return c.replaceFlavor(ctx, have, want)
	}
	id, err := converge(ctx, c, resource)
	if err != nil {
		return "", err
	}
	return id, c.ensureExtraSpecs(ctx, f.Name, id, f.ExtraSpecs)
}

func (c *Cloud) findFlavors(ctx context.Context, name string) ([]flavor, error) {
	pages, err := flavors.ListDetail(c.compute, flavors.ListOpts{AccessType: flavors.AllAccess}).AllPages(ctx)
	if err != nil {
		return nil, err
	}
	all, err := flavors.ExtractFlavors(pages)
	var found []flavor
	for _, f := range all {
		if f.Name == name {
			found = append(found, flavor{ref{f.ID}, f.Name, f.VCPUs, f.RAM, f.Disk, f.Ephemeral, f.Swap, f.IsPublic})
		}
	}
	return found, err
}

func (c *Cloud) newFlavor(want flavor) ensure.Resource[flavor] {
	return ensure.Resource[flavor]{
		Name: "flavor " + want.Name,
		Find: func(ctx context.Context) ([]flavor, error) { return c.findFlavors(ctx, want.Name) },
		Create: func(ctx context.Context) (flavor, error) {
			created, err := write[ref](ctx, c.compute, http.MethodPost, "flavors", "flavor", want)
			return flavor{ref: created}, err
		},
	}
}

// replaceFlavor is the only way to resize one. Servers keep their own copy, and the new flavor
// takes over the ID, extra specs and projects of the old.
func (c *Cloud) replaceFlavor(ctx context.Context, have, want flavor) (flavor, error) {
	specs, err := read[map[string]string](ctx, c.compute, flavorPath(have.ID)+"/os-extra_specs", "extra_specs")
	if err != nil {
		return have, err
	}
	var projects []flavors.FlavorAccess
	if !have.Public && !want.Public {
		accessPath := flavorPath(have.ID) + "/os-flavor-access"
		if projects, err = read[[]flavors.FlavorAccess](ctx, c.compute, accessPath, "flavor_access"); err != nil {
			return have, err
		}
	}
	// From here each step retries by itself: starting over would forget what was just read.
	deleteFlavor := func() error { return remove(ctx, c.compute, flavorPath(have.ID)) }
	if err := ensure.Retry(ctx, c.progress, "deletion", deleteFlavor); err != nil {
		return have, err
	}
	want.ID = cmp.Or(want.ID, have.ID)
	if _, err := converge(ctx, c, c.newFlavor(want)); err != nil {
		return have, err
	}
	for _, project := range projects {
		err := ensure.Retry(ctx, c.progress, "access of project "+project.TenantID, func() error {
			access := flavors.AddAccessOpts{Tenant: project.TenantID}
			return flavors.AddAccess(ctx, c.compute, url.PathEscape(want.ID), access).Err
		})
		if err != nil && ensure.Status(err) != http.StatusConflict {
			return have, err
		}
	}
	return want, c.ensureExtraSpecs(ctx, want.Name, want.ID, specs)
}

func (c *Cloud) ensureExtraSpecs(ctx context.Context, name, id string, want map[string]string) error {
	if len(want) == 0 {
		return nil
	}
	path := flavorPath(id) + "/os-extra_specs"
	_, err := ensure.Converge(ctx, c.progress, ensure.Resource[map[string]string]{
		Name: "extra specs of flavor " + name,
		Find: func(ctx context.Context) ([]map[string]string, error) {
			have, err := read[map[string]string](ctx, c.compute, path, "extra_specs")
			return []map[string]string{have}, err
		},
		Differs: ensure.Like(want),
		Correct: func(ctx context.Context, _ map[string]string, changes ensure.Changes) (map[string]string, error) {
			return write[map[string]string](ctx, c.compute, http.MethodPost, path, "extra_specs", changes)
		},
	})
	return err
}

func flavorPath(id string) string { return "flavors/" + url.PathEscape(id) }
