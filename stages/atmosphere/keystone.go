package atmosphere

import (
	"fmt"
	"time"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/spec"
)

func (c *catalogue) keystone() service {
	s := service{
		name: "keystone", summary: "Identity", estimate: 2 * time.Minute,
		endpoints: apiEndpoints,
		images: databaseImages + "bootstrap ks_user rabbit_init keystone_api keystone_db_sync keystone_domain_manage " +
			"keystone_fernet_setup keystone_fernet_rotate " +
			"keystone_credential_setup keystone_credential_rotate keystone_credential_cleanup",
		values:     c.keystoneValues,
		slowProbes: []container{{"keystone-api", 0}},
		keySecrets: []string{"keystone-fernet-keys", "keystone-credential-keys"},
		after:      []spec.Step{c.keystoneResources()},
	}
	if c.federated() {
		s.before = []spec.Step{openStackObjects("openid-metadata", c.openIDMetadata)}
	}
	return s
}

// keystoneSite is Apache's configuration. It takes the number of processes and further directives.
const keystoneSite = `Listen 0.0.0.0:5000
LoadModule headers_module /usr/lib/apache2/modules/mod_headers.so
ErrorLog /dev/stderr
TransferLog /dev/stdout

<VirtualHost *:5000>
  LimitRequestFieldSize 16384
  WSGIScriptAlias / /var/www/cgi-bin/keystone/keystone-wsgi-public
  WSGIDaemonProcess keystone-public user=keystone group=keystone processes=%d threads=1 display-name=%%{GROUP}
  WSGIProcessGroup keystone-public
  WSGIApplicationGroup %%{GLOBAL}
  WSGIPassAuthorization On
%s</VirtualHost>
`

func (c *catalogue) keystoneValues(env *spec.Env) (config.Values, error) {
	processes := singleNodeWorkers
	if c.ha() {
		processes = 4
	}
	values, directives := config.Values{}, ""
	if c.federated() {
		values, directives = c.openIDValues(env), c.openIDDirectives(env)
	}
	values["conf.wsgi_keystone"] = fmt.Sprintf(keystoneSite, processes, directives)
	return nested(values), nil
}
