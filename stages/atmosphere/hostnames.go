package atmosphere

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/go-multierror"
)

// hostnameStages gives, for each key of the config's hostnames, the stage that serves that name.
func hostnameStages() map[string]string {
	return map[string]string{
		"keycloak": "keycloak", "identity": "keystone", "key-manager": "barbican", "image": "glance", "volume": "cinder",
		"placement": "placement", "compute": "nova", "vnc": "nova", "network": "neutron", "dns": "designate",
		"orchestration": "heat", "cloudformation": "heat", "load-balancer": "octavia", "share": "manila",
		"container-infra": "magnum", "container-infra-registry": "magnum", "baremetal": "ironic",
		"dashboard": "horizon", "object-store": "object-store",
		"alertmanager": prometheusStack, "grafana": prometheusStack, "prometheus": prometheusStack,
	}
}

// HostnameKeys lists the keys of the config's hostnames. Each is also its name's default first label.
func HostnameKeys() []string { return slices.Sorted(maps.Keys(hostnameStages())) }

// servedHostnames are the public names of the enabled stages.
func (c *catalogue) servedHostnames() []string {
	var names []string
	for key, stage := range hostnameStages() {
		if c.enabled(stage) {
			names = append(names, c.hostname(key))
		}
	}
	slices.Sort(names)
	return names
}

// hostname is the public name for one of HostnameKeys.
func (c *catalogue) hostname(key string) string {
	if name := c.cfg.Hostnames[key]; name != "" {
		return name
	}
	return key + "." + c.cfg.Domain
}

func (c *catalogue) checkHostnames() error {
	var problems *multierror.Error
	for _, key := range slices.Sorted(maps.Keys(c.cfg.Hostnames)) {
		if !slices.Contains(HostnameKeys(), key) {
			problems = multierror.Append(problems,
				c.cfg.Problem("hostnames."+key, "unknown key; the keys are %s", strings.Join(HostnameKeys(), ", ")))
		}
	}
	owners := map[string]string{}
	for _, key := range HostnameKeys() {
		name := c.hostname(key)
		if other, taken := owners[name]; taken {
			problems = multierror.Append(problems, c.cfg.Problem("hostnames", "%s and %s are both %s", other, key, name))
		}
		owners[name] = key
	}
	return problems.ErrorOrNil()
}
