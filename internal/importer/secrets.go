package importer

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const endpoints = "openstack_helm_endpoints_"

func isSecret(name string) bool {
	_, known := secretHomes()[name]
	return known || strings.HasPrefix(name, endpoints) &&
		(strings.HasSuffix(name, "_password") || strings.HasSuffix(name, "_secret") || strings.HasSuffix(name, "_secret_key"))
}

// secrets fails on any that it cannot read, because up would then make a new one.
func (c *conversion) secrets() error {
	var errs []error
	for _, name := range c.scope.Names() {
		if !isSecret(name) {
			continue
		}
		switch value, skipped := c.scope.Value(name); value.(type) {
		case string, int:
			c.Secrets[name] = fmt.Sprint(value)
		default:
			reason := skipped[name]
			if reason == nil {
				reason = errors.New("it is not text")
			}
			errs = append(errs, fmt.Errorf("%s: secret %s: %w; put its value there", c.scope.File(name), name, reason))
		}
	}
	if admin := endpoints + "keystone_admin_password"; c.Secrets[admin] == "" && len(errs) == 0 {
		return fmt.Errorf("the inventory lacks %s: put the cloud's secrets into its group_vars", admin)
	}
	if len(errs) > 0 {
		return errors.Join(errs...)
	}
	homes := secretHomes()
	for _, name := range slices.Sorted(maps.Keys(homes)) {
		errs = append(errs, c.compareSecret(name, homes[name]))
	}
	return errors.Join(errs...)
}

// compareSecret fills a gap in the inventory from the running cloud, and lets no secret change unannounced.
func (c *conversion) compareSecret(name string, at home) error {
	listed, owner := c.Secrets[name], at.release+at.secret
	live, inUse := c.Cloud.Secrets[name]
	note := func(format string, args ...any) { c.Notes = append(c.Notes, fmt.Sprintf(format, args...)) }
	if listed == "" {
		delete(c.Secrets, name)
	}
	switch {
	case listed == "" && live != "":
		c.Secrets[name] = live
		note("The inventory lacks the secret %s, so it was taken from %s.", name, owner)
	case listed == "" && inUse && at.vital:
		return fmt.Errorf("the inventory lacks the secret %s, and %s does not show it under %s: "+
			"a new one would lock the cloud out of what it has, so put the one in use into group_vars", name, owner, at.path)
	case listed == "" && (inUse || at.vital):
		note("Neither the inventory nor %s has the secret %s, so up would make a new one.", owner, name)
	case live == "" || strings.TrimSpace(live) == strings.TrimSpace(listed):
	case at.vital:
		return fmt.Errorf("%s: secret %s is not the one that %s uses: correct it, or remove it to keep the one in use",
			c.scope.File(name), name, owner)
	default:
		note("The inventory's secret %s is not the one that %s uses, so up would change it.", name, owner)
	}
	return nil
}
