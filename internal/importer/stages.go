package importer

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/stackctl/stackctl/config"
)

const helmValues = "_helm_values"

// stageOf names the stage that installs the chart of one of Atmosphere's roles.
func (c *conversion) stageOf(role string) (stage string, exists bool) {
	renamed := map[string]string{
		"coredns": "neutron-coredns", "rook_ceph_cluster": "ceph",
		"percona_xtradb_cluster_operator": "percona-operator", "rabbitmq_cluster_operator": "rabbitmq-operator",
		"prometheus_pushgateway": "pushgateway",
	}
	switch c.text("csi_driver") {
	case "", "rbd":
		renamed["ceph_csi_rbd"] = "csi"
	case "local-path-provisioner":
		renamed["local_path_provisioner"] = "csi"
	}
	stage = cmp.Or(renamed[role], strings.ReplaceAll(role, "_", "-"))
	return stage, slices.Contains(c.Stages, stage)
}

func (c *conversion) stages() {
	for _, variable := range c.scope.Names() {
		if role, found := strings.CutSuffix(variable, helmValues); found {
			if stage, exists := c.stageOf(role); exists {
				c.set("stages."+stage+".values", c.mapping(variable))
			}
		}
		if role, found := strings.CutSuffix(variable, "_rabbitmq_spec"); found {
			if stage, exists := c.stageOf(role); exists {
				c.patchSpec(stage, variable, "rabbitmq.com/v1beta1", "RabbitmqCluster", "rabbitmq-"+role)
			}
		}
	}
	c.patchSpec("percona", "percona_xtradb_cluster_spec", "pxc.percona.com/v1", "PerconaXtraDBCluster", "percona-xtradb")
	c.patchSpec("ceph", "rook_ceph_cluster_spec", "ceph.rook.io/v1", "CephCluster", "ceph")
	c.patchSpec("object-store", "rook_ceph_cluster_radosgw_spec", "ceph.rook.io/v1", "CephObjectStore", "ceph")
	if c.isOff("atmosphere_staffeln_enabled") {
		c.set("stages.staffeln.enabled", false)
	}
	for _, stage := range c.Cloud.Optional {
		c.set("stages."+stage+".enabled", true)
	}
}

// mapping is the variable's value if that is a mapping with anything in it.
func (c *conversion) mapping(variable string) any {
	value := c.value(variable)
	mapping, isMapping := value.(config.Values)
	if !isMapping && value != nil {
		c.skip(variable, "it is not a mapping")
	}
	if len(mapping) == 0 {
		return nil
	}
	return mapping
}

// patchSpec turns a variable that Atmosphere merges into an object's spec into a patch that does the same.
func (c *conversion) patchSpec(stage, variable, apiVersion, kind, name string) {
	spec := c.mapping(variable)
	if spec == nil {
		return
	}
	patch, err := yaml.Marshal(config.Values{
		"apiVersion": apiVersion, "kind": kind, "metadata": config.Values{"name": name}, "spec": spec,
	})
	if err != nil {
		c.skip(variable, err.Error())
		return
	}
	patchTarget := config.Values{"kind": kind, "name": name}
	c.set("stages."+stage+".patches", []config.Values{{"patch": string(patch), "target": patchTarget}})
}
