package atmosphere

import "github.com/stackctl/stackctl/stack/spec"

// openStackStages is the OpenStack layer. Stages drops those that are off.
func (c *catalogue) openStackStages() []spec.Stage {
	stages := []spec.Stage{c.neutronCoreDNS(), c.objectStore()}
	for _, s := range c.services() {
		stages = append(stages, c.serviceStage(s))
	}
	return stages
}

// services is the table of OpenStack-Helm charts.
func (c *catalogue) services() []service {
	return []service{
		c.memcached(), c.keystone(), c.barbican(), c.glance(), c.cinder(), c.staffeln(), c.placement(),
		c.openVSwitch(), c.ovn(), c.libvirt(), c.nova(), c.neutron(), c.heat(), c.octavia(), c.magnum(),
		c.manila(), c.horizon(), c.designate(), c.ironic(),
	}
}
