# Keystone with the catalogue's values. Only the images, the pod network, the database
# and broker, the size and the timeouts differ. The test adds nodes and host.files.
apiVersion: stackctl/v1
kind: Stack
profile: none
domain: cloud.example.test
storage: {ceph: {loopFileGiB: 1}}

host:
  registries:
    registry.k8s.io: &mirrored {mirrors: ["http://127.0.0.1:5050"]}
    guest.test: *mirrored
    ghcr.io: *mirrored
    127.0.0.1:5050: {username: guest, password: 'pa"ss\word'}

# Under emulation, checking the control plane every second would take most of the machine.
x-probes: &probes
  livenessProbe: null
  startupProbe: null
  readinessProbe: {periodSeconds: 60, timeoutSeconds: 60}
kubernetes:
  version: 1.34.3
  extraArgs:
    controllerManager: {leader-elect: "false", node-monitor-grace-period: 5m}
    scheduler: {leader-elect: "false"}
    kubelet: {housekeeping-interval: 50s}
  patches:
    etcd: {spec: {containers: [{name: etcd, <<: *probes}]}}
    kube-apiserver: {spec: {containers: [{name: kube-apiserver, <<: *probes}]}}
    kube-scheduler: {spec: {containers: [{name: kube-scheduler, <<: *probes}]}}
    kube-controller-manager: {spec: {containers: [{name: kube-controller-manager, livenessProbe: null, startupProbe: null}]}}
    kubeletconfiguration: {runtimeRequestTimeout: 30m}
    corednsdeployment:
      spec: {replicas: 1, template: {spec: {containers: [{name: coredns, livenessProbe: null, readinessProbe: {timeoutSeconds: 30}}]}}}

images:
  overrides:
    dep_check: guest.test/kubernetes-entrypoint:1
    memcached: &openstack guest.test/openstack:1
    bootstrap: *openstack
    db_init: *openstack
    db_drop: *openstack
    ks_user: *openstack
    rabbit_init: *openstack
    keystone_api: *openstack
    keystone_db_sync: *openstack
    keystone_domain_manage: *openstack
    keystone_fernet_setup: *openstack
    keystone_fernet_rotate: *openstack
    keystone_credential_setup: *openstack
    keystone_credential_rotate: *openstack
    keystone_credential_cleanup: *openstack

database:
  existing: {host: mariadb.backends.svc.cluster.local, username: root, password: guest-database}
rabbitmq:
  existing: {host: rabbitmq.backends.svc.cluster.local, username: admin, password: guest-broker}

stages:
  node-labels: {enabled: true}
  backends: {namespace: backends, manifests: ./backends, timeout: 60m}
  memcached:
    enabled: true
    timeout: 60m
    values: {monitoring: {prometheus: {enabled: false}}} # The guest has no image of the exporter.
  keystone:
    enabled: true
    needs: [backends]
    timeout: 90m
    values:
      pod:
        probes:
          api:
            api:
              readiness: {params: {periodSeconds: 15, timeoutSeconds: 120}}
              liveness: {params: {initialDelaySeconds: 1800, timeoutSeconds: 120}}
