package importer

import (
	"fmt"

	"github.com/stackctl/stackctl/config"
)

// fields maps the keys of an entry in one of Atmosphere's lists to the config's.
type fields map[string]string

// resources carries the cloud's first resources. A list that the inventory lacks
// is written empty, so that stackctl's own defaults add nothing to the cloud.
func (c *conversion) resources() {
	c.set("cloud.flavors", c.list("nova_flavors", c.value("nova_flavors"), fields{
		"name": "name", "flavorid": "id", "vcpus": "vcpus", "ram": "ram", "disk": "disk", "ephemeral": "ephemeral",
		"swap": "swap", "extra_specs": "extraSpecs", "is_public": "private",
	}))
	c.set("cloud.networks", c.list("neutron_networks", c.value("neutron_networks"), fields{
		"name": "name", "external": "external", "shared": "shared",
		"mtu_size": "mtu", "port_security_enabled": "portSecurity",
		"provider_network_type": "type", "provider_physical_network": "physicalNetwork",
		"provider_segmentation_id": "segmentationID",
		"subnets":                  "subnets",
	}))
	c.set("cloud.images", c.list("glance_images", c.value("glance_images"), fields{
		"name": "name", "url": "url", "min_disk": "minDisk", "min_ram": "minRAM", "disk_format": "diskFormat",
		"properties": "properties", "is_public": "visibility", "container_format": "",
	}))
	if images := c.value("magnum_images"); images != nil {
		imageFields := fields{"name": "name", "url": "url", "distro": "properties.os_distro"}
		c.set("cloud.magnum.images", c.list("magnum_images", images, imageFields))
	}
	c.domains()

	for prefix, key := range map[string]string{"octavia_amphora_": "cloud.octavia.", "manila_": "cloud.manila."} {
		for variable, field := range (fields{
			"flavor_name":  "flavor.name",
			"flavor_vcpus": "flavor.vcpus", "flavor_ram": "flavor.ram", "flavor_disk": "flavor.disk",
			"flavor_extra_specs": "flavor.extraSpecs", "image_name": "image.name", "image_url": "image.url",
			"image_disk_format": "image.diskFormat", "image_tags": "image.tags",
		}) {
			c.set(key+field, c.value(prefix+variable))
		}
	}
	c.carry(map[string]string{
		"octavia_management_subnet_cidr":                      "cloud.octavia.managementCIDR",
		"ironic_bare_metal_network_name":                      "cloud.ironic.network.name",
		"ironic_bare_metal_network_provider_network_type":     "cloud.ironic.network.type",
		"ironic_bare_metal_network_provider_physical_network": "cloud.ironic.network.physicalNetwork",
		"ironic_bare_metal_network_provider_segmentation_id":  "cloud.ironic.network.segmentationID",
		"ironic_python_agent_deploy_kernel_name":              "cloud.ironic.kernel.name",
		"ironic_python_agent_deploy_kernel_url":               "cloud.ironic.kernel.url",
		"ironic_python_agent_deploy_ramdisk_name":             "cloud.ironic.ramdisk.name",
		"ironic_python_agent_deploy_ramdisk_url":              "cloud.ironic.ramdisk.url",
	})
	if cidr := c.text("ironic_bare_metal_subnet_cidr"); cidr != "" {
		subnet := config.Values{"name": "baremetal", "cidr": cidr}
		put(subnet, "name", c.value("ironic_bare_metal_subnet_name"))
		c.set("cloud.ironic.network.subnets", []config.Values{subnet})
	}
}

func (c *conversion) domains() {
	policy := fields{
		"password_policy": "passwordPolicy", "brute_force_protected": "bruteForceProtection",
		"brute_force_failure_factor": "maxLoginFailures", "totp_default_action": "requireTOTP",
	}
	defaults, own := config.Values{}, fields{"name": "name", "label": "label"}
	for variable, key := range policy {
		put(defaults, key, c.value("keystone_keycloak_realm_default_"+variable))
		own["keycloak_"+variable] = key
	}
	domains := c.list("keystone_domains", c.value("keystone_domains"), own)
	if len(domains) == 0 {
		domains = []config.Values{{"name": "atmosphere", "label": "Atmosphere"}}
		put(domains[0], "name", c.value("keystone_keycloak_realm"))
		put(domains[0], "label", c.value("keystone_keycloak_realm_name"))
	}
	for i := range domains {
		domains[i] = config.Merge(defaults, domains[i])
	}
	c.set("cloud.domains", domains)
}

// list renames the keys of each entry, and reports those that names lacks.
// A key that maps to nothing follows from the others.
func (c *conversion) list(path string, value any, names fields) []config.Values {
	entries, isList := value.([]any)
	if !isList && value != nil {
		c.skip(path, "it is not a list")
	}
	converted := []config.Values{}
	for i, raw := range entries {
		at, result := fmt.Sprintf("%s[%d]", path, i), config.Values{}
		entry, isMapping := raw.(config.Values)
		if !isMapping {
			c.skip(at, "it is not a mapping")
			continue
		}
		for name, value := range entry {
			if key, known := names[name]; !known {
				c.skip(at+"."+name, "stackctl has no such setting")
			} else if key != "" {
				put(result, key, c.field(at+"."+name, key, value))
			}
		}
		converted = append(converted, result)
	}
	return converted
}

// field converts the values that differ in more than their name.
func (c *conversion) field(path, key string, value any) any {
	switch key {
	case "private":
		return value == false
	case "visibility":
		if value == true {
			return "public"
		}
		return "private"
	case "routes":
		return c.list(path, value, fields{"destination": "destination", "nexthop": "nextHop"})
	case "subnets":
		subnets := c.list(path, value, fields{
			"name": "name", "cidr": "cidr", "ip_version": "",
			"gateway_ip": "gateway", "no_gateway_ip": "noGateway", "enable_dhcp": "dhcp",
			"allocation_pool_start": "pools.start", "allocation_pool_end": "pools.end", "dns_nameservers": "dns",
			"host_routes": "routes", "ipv6_address_mode": "ipv6AddressMode", "ipv6_ra_mode": "ipv6RAMode",
		})
		for _, subnet := range subnets {
			if subnet["pools"] != nil {
				subnet["pools"] = []any{subnet["pools"]}
			}
			if subnet["noGateway"] == true {
				subnet["gateway"] = config.NoGateway
			}
			delete(subnet, "noGateway")
		}
		return subnets
	}
	return value
}
