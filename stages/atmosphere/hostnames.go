package atmosphere

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/go-multierror"
)

// HostnameKeys lists the keys of the config's hostnames. Each is also its name's default first label.
func HostnameKeys() []string {
	return []string{
		"alertmanager", "baremetal", "cloudformation", "compute", "container-infra", "container-infra-registry",
		"dashboard", "dns", "grafana", "identity", "image", "key-manager", "keycloak", "load-balancer", "network",
		"object-store", "orchestration", "placement", "prometheus", "share", "vnc", "volume",
	}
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
				fmt.Errorf("hostnames.%s: unknown key; the keys are %s", key, strings.Join(HostnameKeys(), ", ")))
		}
	}
	owners := map[string]string{}
	for _, key := range HostnameKeys() {
		name := c.hostname(key)
		if other, taken := owners[name]; taken {
			problems = multierror.Append(problems, fmt.Errorf("hostnames: %s and %s are both %s", other, key, name))
		}
		owners[name] = key
	}
	return problems.ErrorOrNil()
}
