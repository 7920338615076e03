package atmosphere

import (
	"slices"
	"strings"
)

// restsOn returns the choices whose change would shrink, abandon or lock out what a stage holds.
func (c *catalogue) restsOn(stage string) map[string]string {
	storage, database, tls := "none", "percona", "self-signed"
	switch {
	case c.cfg.Storage.Ceph != nil:
		storage = "ceph"
	case c.cfg.Storage.ExistingCeph != nil:
		storage = "existingCeph " + c.cfg.Storage.ExistingCeph.FSID
	}
	if existing := c.cfg.Database.Existing; existing != nil {
		database = existing.Host
	}
	switch {
	case c.cfg.TLS.CA != nil:
		tls = "ca"
	case c.cfg.TLS.ACME != nil:
		tls = "acme"
	}
	choices := map[string]string{}
	for _, choice := range []struct{ key, value, stages string }{
		{"profile", string(c.cfg.Profile), "percona ceph ovn valkey keystone"},
		{"region", c.cfg.Region, "keystone"},
		{"database", database, "keystone keycloak"},
		{"storage", storage, "ceph glance cinder"},
		{"storage.claims.driver", string(c.cfg.Storage.Claims.Driver), "csi percona"},
		{"network.backend", string(c.cfg.Network.Backend), "neutron"},
		{"tls", tls, "cluster-issuer"},
	} {
		if slices.Contains(strings.Fields(choice.stages), stage) {
			choices[choice.key] = choice.value
		}
	}
	return choices
}
