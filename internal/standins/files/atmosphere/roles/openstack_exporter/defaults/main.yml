openstack_exporter_args: [default]
openstack_exporter_neutron_disabled_metrics: []
