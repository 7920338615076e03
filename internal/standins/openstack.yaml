# Stand-ins for the OpenStack-Helm charts: every Service, but only the workloads that something else waits for,
# or that the catalogue has to correct.
- name: memcached
  version: 0.1.12
  openstack: true
  workloads:
    - {name: memcached-memcached, component: server, image: memcached, services: {memcached: [11211, 9150]}}

- name: keystone
  version: 0.3.17
  openstack: true
  database: true
  broker: true
  workloads:
    - {name: keystone-credential-setup, kind: Job, hook: &after "post-install,post-upgrade"}
    - {name: keystone-fernet-setup, kind: Job, hook: *after}
    - name: keystone-api
      probes: rare
      replicas: api
      services: {keystone-api: [5000]}
      jobs: [keystone-credential-setup, keystone-fernet-setup]
      secrets: [keystone-fernet-keys, keystone-credential-keys]
    - name: keystone-bootstrap
      kind: Job
      hook: *after
      image: bootstrap
      calls: &keystone [keystone-api]
      env:
        OS_BOOTSTRAP_INTERNAL_URL: http://keystone-api.openstack.svc.cluster.local:5000/
        OS_BOOTSTRAP_PUBLIC_URL: https://{{ .Values.endpoints.identity.host_fqdn_override.public.host }}/

- &api
  name: barbican
  version: 0.3.10
  openstack: true
  database: true
  broker: true
  catalogue: ["barbican key-manager barbican-api:9311/"]
  workloads:
    - {name: barbican-api, replicas: api, calls: *keystone, services: {barbican-api: [9311]}}

- <<: *api
  name: glance
  version: 0.4.15
  catalogue: ["glance image glance-api:9292"]
  workloads:
    - {name: glance-api, probes: strict, replicas: api, calls: *keystone, services: {glance-api: [9292]}}

- <<: *api
  name: cinder
  version: 0.3.23
  catalogue: ["cinderv3 volumev3 cinder-api:8776/v3"]
  workloads:
    - {name: cinder-api, probes: strict, replicas: api, calls: *keystone, services: {cinder-api: [8776]}}

- <<: *api
  name: staffeln
  version: 0.1.0
  broker: false
  catalogue: []
  workloads:
    - {name: staffeln-api, replicas: api, calls: *keystone, services: {staffeln-api: [8808]}}

- <<: *api
  name: placement
  version: 0.3.9
  broker: false
  catalogue: ["placement placement placement-api:8778/"]
  workloads:
    - {name: placement-api, probes: strict, image: placement, replicas: api, services: {placement-api: [8778]}}

- name: openvswitch
  version: 1.2.0
  openstack: true
  workloads:
    - {name: openvswitch, kind: DaemonSet, component: server, image: openvswitch_vswitchd, on: openvswitch, hostNetwork: true}

- name: ovn
  version: 1.1.0
  openstack: true
  workloads:
    - {name: ovn-ovsdb-nb, kind: StatefulSet, probes: rare, services: {ovn-ovsdb-nb: [6641, 6643]}}
    - {name: ovn-ovsdb-sb, kind: StatefulSet, probes: rare, services: {ovn-ovsdb-sb: [6642, 6644]}}
    - name: ovn-controller-default
      kind: DaemonSet
      component: ovn-controller
      probes: rare
      on: openvswitch
      hostNetwork: true
      calls: [ovn-ovsdb-sb]
      beside: openvswitch/server
      secrets: [neutron-etc, ovn-controller-default-etc]

- name: libvirt
  version: 1.1.0
  openstack: true
  workloads:
    - &libvirt
      name: libvirt-libvirt-default
      when: &ovs not (has "ovn" (dig "network" "backend" list .Values.AsMap))
      kind: DaemonSet
      component: libvirt
      image: libvirt
      containers: 3
      probes: rare
      on: openstack-compute-node
      hostNetwork: true
      beside: neutron/neutron-ovs-agent
    - {<<: *libvirt, when: &ovn has "ovn" (dig "network" "backend" list .Values.AsMap), beside: ovn/ovn-controller}

- <<: *api
  name: nova
  version: 0.3.46
  catalogue: ["nova compute nova-api:8774/v2.1"]
  workloads:
    - name: nova-api-osapi
      image: nova_api
      replicas: osapi
      probes: strict
      calls: *keystone
      services: {nova-api: [8774]}
    - name: nova-api-metadata
      image: nova_api
      probes: strict
      calls: *keystone
      services: {nova-metadata: [8775], nova-novncproxy: [6080]}
    - {name: nova-conductor, probes: broker, calls: [nova-api], callsIfTold: {placement: placement-api}}
    - {name: nova-scheduler, probes: broker, calls: [nova-api], callsIfTold: {placement: placement-api}}
    - name: nova-compute-default
      kind: DaemonSet
      on: openstack-compute-node
      hostNetwork: true
      probes: broker
      startupProbe: true
      calls: [glance-api, neutron-server, nova-api]
      beside: libvirt/libvirt
    # Its name starts like a DaemonSet's, and it has no probe to patch.
    - name: nova-compute-ironic
      kind: StatefulSet
      when: dig "manifests" "statefulset_compute_ironic" false .Values.AsMap
      probes: none
    # Not a hook, so a changed image meets an immutable Job.
    - {name: nova-bootstrap, kind: Job, image: bootstrap, calls: [keystone-api, nova-api]}

- <<: *api
  name: neutron
  version: 0.3.47
  catalogue: ["neutron network neutron-server:9696/"]
  workloads:
    - name: neutron-server
      replicas: server
      probes: strict
      calls: *keystone
      services: {neutron-server: [9696, 9697]}
    - name: neutron-ovs-agent-default
      when: *ovs
      kind: DaemonSet
      component: neutron-ovs-agent
      image: neutron_openvswitch_agent
      on: openvswitch
      hostNetwork: true
      calls: [neutron-server]
      beside: openvswitch/server
    - name: neutron-dhcp-agent-default
      when: *ovs
      kind: DaemonSet
      image: neutron_dhcp
      probes: broker
      hostNetwork: true
      calls: [neutron-server, nova-api]
      beside: neutron/neutron-ovs-agent
    - name: neutron-ovn-metadata-agent-default
      when: *ovn
      kind: DaemonSet
      image: neutron_ovn_metadata
      probes: rare
      on: openstack-compute-node
      hostNetwork: true
      calls: [neutron-server, nova-metadata]
      beside: ovn/ovn-controller

- <<: *api
  name: heat
  version: 0.3.7
  catalogue: ["heat orchestration heat-api:8004/v1"]
  workloads:
    - {name: heat-api, probes: strict, replicas: api, calls: *keystone, services: {heat-api: [8004], heat-cfn: [8000]}}

- <<: *api
  name: octavia
  version: 0.2.9
  catalogue: ["octavia load-balancer octavia-api:9876"]
  workloads:
    - name: octavia-api
      replicas: api
      calls: [keystone-api, neutron-server]
      secrets: [valkey-server-certs, octavia-client-certs]
      services: {octavia-api: [9876]}

- <<: *api
  name: magnum
  version: 0.2.9
  catalogue: ["magnum container-infra magnum-api:9511/v1"]
  workloads:
    - {name: magnum-api, replicas: api, calls: [keystone-api, barbican-api, heat-api], services: {magnum-api: [9511]}}

- <<: *api
  name: manila
  version: 0.1.7
  catalogue: ["manilav2 sharev2 manila-api:8786/v2"]
  workloads:
    - {name: manila-api, replicas: api, calls: *keystone, services: {manila-api: [8786]}}
    - name: manila-bootstrap
      kind: Job
      hook: *after
      image: bootstrap
      calls: *keystone
      callsIfTold: {sharev2: manila-api}

- <<: *api
  name: horizon
  version: 0.3.16
  broker: false
  catalogue: []
  workloads:
    - {name: horizon, replicas: server, calls: *keystone, services: {horizon: [80, 443], horizon-int: [80]}}

- <<: *api
  name: designate
  version: 0.2.9
  catalogue: ["designate dns designate-api:9001/"]
  workloads:
    - {name: designate-api, replicas: api, services: {designate-api: [9001], minidns: [5354]}}
    - {name: designate-worker}

- <<: *api
  name: ironic
  version: 0.2.17
  catalogue: ["ironic baremetal ironic-api:6385"]
  workloads:
    - {name: ironic-api, replicas: api, calls: *keystone, services: {ironic-api: [6385]}}
