package atmosphere

import (
	"net/netip"
	"strings"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
)

// keystoneInternalURL is how pods reach Keystone.
const keystoneInternalURL = "http://keystone-api.openstack.svc.cluster.local:5000"

// endpoints tells a chart where the services it talks to are, and who it is to them.
func (c *catalogue) endpoints(s service, env *spec.Env) config.Values {
	values := config.Values{}
	for _, key := range strings.Fields(s.endpoints) {
		switch {
		case strings.HasPrefix(key, "oslo_db"):
			values[key] = c.databaseEndpoint(s.name, env)
		case key == "oslo_messaging":
			values[key] = c.brokerEndpoint(s.name, env)
		case key == "oslo_cache":
			values["oslo_cache.auth.memcache_secret_key"] = endpointSecret(env, "memcached_secret_key")
		case key == "compute_metadata":
			values[key] = nested(config.Values{
				"secret": metadataSecret(env), "hosts.public": "nova-metadata", "port.metadata.public": int64(8775),
			})
		case key == "identity":
			values[key] = nested(config.Values{
				"hosts.default": "keystone-api", "port.api.default": int64(5000),
				"auth.admin": c.identityUser("admin", env.Secrets.Password(AdminPasswordSecret)),
				// Only "helm test" creates this user, but its password is always rendered.
				"auth.test.password": endpointSecret(env, "test_keystone_password"),
			})
		}
	}
	for _, api := range publicAPIs() {
		if s.has(api.endpoint) {
			c.describeAPI(values, api, env)
		}
	}
	return nested(values)
}

// describeAPI adds an API's public address, and the user of the service behind it, to flat endpoint values.
func (c *catalogue) describeAPI(values config.Values, api publicAPI, env *spec.Env) {
	portName := "api"
	if api.endpoint == "compute_novnc_proxy" {
		portName = "novnc_proxy"
	}
	values[api.endpoint+".scheme.public"] = "https"
	values[api.endpoint+".host_fqdn_override.public.host"] = c.hostname(api.hostname)
	values[api.endpoint+".port."+portName+".public"] = int64(443)
	if api.path != "" {
		values[api.endpoint+".path.default"] = api.path
	}
	if api.hasUser {
		values["identity.auth."+api.stage] = c.serviceUser(api.stage, env)
	}
}

// endpointSecret is one of the secrets that Atmosphere's inventory keeps for its endpoints.
func endpointSecret(env *spec.Env, name string) string {
	return env.Secrets.Password("openstack_helm_endpoints_" + name)
}

// metadataSecret signs the requests that Neutron passes on to Nova's metadata API.
func metadataSecret(env *spec.Env) string { return endpointSecret(env, "neutron_metadata_secret") }

// serviceUser is the Keystone user of a service, such as nova or heat_trustee.
func (c *catalogue) serviceUser(name string, env *spec.Env) config.Values {
	return c.identityUser(strings.ReplaceAll(name, "_", "-"), endpointSecret(env, name+"_keystone_password"))
}

func (c *catalogue) identityUser(name, password string) config.Values {
	return config.Values{"region_name": c.cfg.Region, "username": name + "-" + c.cfg.Region, "password": password}
}

func (c *catalogue) databaseEndpoint(name string, env *spec.Env) config.Values {
	values := config.Values{"auth." + name + ".password": endpointSecret(env, name+"_mariadb_password")}
	if server := c.cfg.Database.Existing; server != nil {
		return config.Merge(nested(values), outsideEndpoint(server, "mysql"))
	}
	values["hosts.default"] = "percona-xtradb-haproxy"
	values["auth.admin.password"] = perconaPassword(env, "root")
	return nested(values)
}

func (c *catalogue) brokerEndpoint(name string, env *spec.Env) config.Values {
	// With a statefulset the charts would address the broker's pods by names that do not exist.
	values := config.Values{
		"statefulset":                nil,
		"auth." + name + ".password": endpointSecret(env, name+"_rabbitmq_password"),
	}
	if server := c.cfg.RabbitMQ.Existing; server != nil {
		return config.Merge(nested(values), outsideEndpoint(server, "amqp"))
	}
	values["hosts.default"] = brokerName(name)
	values["auth.admin.username"], values["auth.admin.password"] = brokerAdministrator(name, env)
	return nested(values)
}

// outsideEndpoint points a chart at a server that is not in the cluster.
func outsideEndpoint(server *config.Server, portName string) config.Values {
	host := server.Host
	if address, err := netip.ParseAddr(host); err == nil && address.Is6() {
		host = "[" + host + "]"
	}
	return nested(config.Values{
		// Pods wait for a Service of this name. The server has none, so they get one that they use anyway.
		"hosts.default":                 "memcached",
		"host_fqdn_override.default":    host,
		"port." + portName + ".default": int64(server.Port),
		"auth.admin":                    config.Values{"username": server.Username, "password": string(server.Password)},
	})
}
