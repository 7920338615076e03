package atmosphere

import (
	"fmt"
	"time"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
)

func (c *catalogue) keystone() service {
	s := service{
		name: "keystone", summary: "Identity", estimate: 2 * time.Minute, trusts: c.federated(),
		endpoints: apiEndpoints,
		images: databaseImages + "bootstrap ks_user rabbit_init keystone_api keystone_db_sync keystone_domain_manage " +
			"keystone_fernet_setup keystone_fernet_rotate " +
			"keystone_credential_setup keystone_credential_rotate keystone_credential_cleanup",
		values:     c.keystoneValues,
		slowProbes: []container{{"keystone-api", 0}},
		after:      []spec.Step{c.keystoneResources()},
	}
	if c.federated() {
		s.before = []spec.Step{openStackObjects("openid-metadata", c.openIDMetadata)}
	}
	return s
}

// keystoneSite is Apache's configuration, which ends with more. The chart's own has no place for that.
func keystoneSite(processes int64, more string) string {
	const port, pool = "5000", "keystone-public"
	server := lines("",
		directive{"Listen", "0.0.0.0:" + port},
		directive{"LoadModule", "headers_module", "/usr/lib/apache2/modules/mod_headers.so"},
		directive{"ErrorLog", "/dev/stderr"}, directive{"TransferLog", "/dev/stdout"},
	)
	site := lines("  ",
		directive{"LimitRequestFieldSize", 16 << 10}, // a header may hold an OpenID token
		directive{"WSGIScriptAlias", "/", "/var/www/cgi-bin/keystone/keystone-wsgi-public"},
		directive{"WSGIDaemonProcess", pool, "user=keystone", "group=keystone",
			fmt.Sprint("processes=", processes), "threads=1", "display-name=%{GROUP}"},
		directive{"WSGIProcessGroup", pool},
		directive{"WSGIApplicationGroup", "%{GLOBAL}"},
		directive{"WSGIPassAuthorization", "On"},
	)
	return server + "\n<VirtualHost *:" + port + ">\n" + site + more + "</VirtualHost>\n"
}

func (c *catalogue) keystoneValues(env *spec.Env) (config.Values, error) {
	processes := singleNodeWorkers
	if c.ha() {
		processes = 4
	}
	values, directives := config.Values{}, ""
	if c.federated() {
		values, directives = c.openIDValues(env), c.openIDDirectives(env)
	}
	values["conf.wsgi_keystone"] = keystoneSite(processes, directives)
	return nested(values), nil
}
