# Open vSwitch, a broker of its own for each service, Horizon, ORC and Cluster API.
x-off: &off {enabled: false}
stages:
  # These are in ovn.yaml: one machine cannot hold everything.
  valkey: *off
  secretgen: *off
  octavia: *off
  magnum: *off
  manila: *off

  neutron: # A user namespace has only the datapath that runs in user space.
    values: {conf: {plugins: {openvswitch_agent: {ovs: {datapath_type: netdev}}}}}
