# The all-in-one cloud, with every way in which the lab departs from the catalogue, each with its reason.
# lab.yaml, which the lab writes, adds the images, Ceph's key and the guest's checksum.
apiVersion: stackctl/v1
kind: Stack
profile: aio
domain: cloud.lab.test

host: {hypervisor: qemu} # The lab has no /dev/kvm.
database: # There is no image of Percona's server.
  existing: {host: database.lab.test, username: root, password: lab-database}

x-off: &off {enabled: false}
stages:
  cilium: *off # It needs eBPF, which a user namespace may not load.
  # There are no images of these.
  envoy-gateway: *off
  rook-ceph: *off
  object-store: *off
  keycloak: *off
  staffeln: *off
  node-feature-discovery: *off
  kube-prometheus-stack: *off
  loki: *off
  vector: *off
  goldpinger: *off
  ipmi-exporter: *off
  smartctl-exporter: *off
  pushgateway: *off
  openstack-exporter: *off

  # The lab's Ceph has one OSD.
  glance:
    values: {conf: {glance: {glance_store: {rbd_store_replication: 1}}}}
  cinder:
    values: {conf: {ceph: {pools: {cinder.volumes: {replication: 1}, backup: {replication: 1}}}}}

  libvirt:
    values:
      conf:
        qemu:
          remember_owner: 0 # It needs trusted.* attributes, which a user namespace may not set.
          namespaces: [] # Nor may it make device nodes for a guest's own /dev,
          cgroup_controllers: [] # or cgroups.

  neutron-coredns: # The public resolvers are out of reach.
    values:
      servers:
        - port: 53
          zones: [{zone: .}]
          plugins: [{name: ready}, {name: health}, {name: forward, parameters: . 192.0.2.1}]
