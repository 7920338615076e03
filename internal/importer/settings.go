package importer

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/stackctl/stackctl/config"
)

// hostnameVariables maps the keys of the config's hostnames to Atmosphere's variables.
func hostnameVariables() map[string]string {
	variables := map[string]string{"keycloak": "keycloak_host"}
	for _, key := range []string{"alertmanager", "grafana", "prometheus"} {
		variables[key] = "kube_prometheus_stack_" + key + "_host"
	}
	for key, service := range map[string]string{
		"baremetal": "ironic_api", "cloudformation": "heat_cfn_api", "compute": "nova_api", "container-infra": "magnum_api",
		"container-infra-registry": "magnum_registry", "dashboard": "horizon_api",
		"dns": "designate_api", "identity": "keystone_api",
		"image": "glance_api", "key-manager": "barbican_api", "load-balancer": "octavia_api", "network": "neutron_api",
		"object-store": "rgw", "orchestration": "heat_api", "placement": "placement_api", "share": "manila_api",
		"vnc": "nova_novnc", "volume": "cinder_api",
	} {
		variables[key] = endpoints + service + "_host"
	}
	return variables
}

// hostnames takes the domain that most names share, and lists the others.
func (c *conversion) hostnames() error {
	hosts, votes := map[string]string{}, map[string]int{}
	for key, variable := range hostnameVariables() {
		if host := strings.ToLower(c.text(variable)); host != "" {
			_, domain, _ := strings.Cut(host, ".")
			hosts[key] = host
			votes[cmp.Or(domain, host)]++
		}
	}
	if hosts["identity"] == "" {
		return errors.New("the inventory lacks a plain " + hostnameVariables()["identity"])
	}
	byVotes := func(a, b string) int { return cmp.Compare(votes[a], votes[b]) }
	domain := slices.MaxFunc(slices.Sorted(maps.Keys(votes)), byVotes)
	c.Domain = domain
	c.set("domain", domain)
	for key, host := range hosts {
		if host != key+"."+domain {
			c.set("hostnames."+key, host)
		}
	}
	return nil
}

// carry copies variables to the config keys that they map to.
func (c *conversion) carry(keys map[string]string) {
	for variable, key := range keys {
		c.set(key, c.value(variable))
	}
}

func (c *conversion) settings() {
	c.set("cluster.uid", c.Cloud.UID)
	// Atmosphere's pod range is not stackctl's default, and a running cluster cannot change it.
	c.set("kubernetes.podCIDR", cmp.Or(c.text("cilium_ipv4_cidr"), "10.0.0.0/8"))
	c.carry(map[string]string{
		endpoints + "region_name":    "region",
		"atmosphere_network_backend": "network.backend",
		"atmosphere_image_prefix":    "images.prefix",
		"atmosphere_image_overrides": "images.overrides",
	})
	if c.isOff("keepalived_enabled") {
		return
	}
	c.carry(map[string]string{
		"keepalived_vip":       "network.vip",
		"keepalived_interface": "network.vipInterface",
		"keepalived_vrid":      "network.vrid",
	})
}

func (c *conversion) isOff(variable string) bool {
	return slices.Contains([]string{"false", "no", "off", "0"}, strings.ToLower(c.text(variable)))
}

func (c *conversion) storage() {
	switch driver := cmp.Or(c.text("csi_driver"), "rbd"); driver {
	case "rbd":
		c.set("storage.claims.driver", string(config.ClaimsRBD))
	case "local-path-provisioner":
		c.set("storage.claims.driver", string(config.ClaimsLocalPath))
	default:
		c.set("storage.claims", config.Values{"driver": string(config.ClaimsExisting), "class": "general"})
		c.Notes = append(c.Notes, "The CSI driver "+driver+" keeps running, but stackctl does not manage it.")
	}

	ceph := c.Cloud.Ceph
	ceph.FSID = cmp.Or(ceph.FSID, c.text("ceph_fsid"))
	c.value("ceph_fsid")
	if ceph.FSID == "" && ceph.AdminKey == "" {
		c.set("storage.none", true)
		c.Notes = append(c.Notes, "Neither the inventory nor the cluster names a Ceph cluster, so storage is none.")
		return
	}
	if len(ceph.Monitors) == 0 {
		for _, host := range c.inventory.Hosts("controllers") {
			address, _ := c.inventory.Scope(host).Value("ansible_host")
			text, _ := address.(string)
			ceph.Monitors = append(ceph.Monitors, cmp.Or(text, host))
		}
		c.Notes = append(c.Notes,
			"The cluster lists no Ceph monitors, so the config names the controllers. Check storage.existingCeph.monitors.")
	}
	const key = "storage.existingCeph"
	c.set(key, config.Values{
		"fsid": ceph.FSID, "monitors": ceph.Monitors, "adminKey": config.Values{"env": "CEPH_ADMIN_KEY"},
	})
	c.set(key+".adminKey", c.secretFile("ceph-admin-key", string(ceph.AdminKey)))
	c.set(key+".monitorKey", c.secretFile("ceph-monitor-key", string(ceph.MonitorKey)))
	if ceph.AdminKey == "" {
		c.Notes = append(c.Notes,
			`The cluster holds no Ceph key. Set CEPH_ADMIN_KEY to what "ceph auth get-key client.admin" prints.`)
	}
}
