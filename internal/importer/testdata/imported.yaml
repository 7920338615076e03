# Imported from an Atmosphere inventory. Run "stackctl plan" before the first "stackctl up".
apiVersion: stackctl/v1
kind: Stack
profile: ha
domain: cloud.example.test
region: north
hostnames:
  dashboard: console.example.test
cluster:
  uid: abc
kubernetes:
  podCIDR: 10.0.0.0/8
network:
  backend: ovn
  vip: 192.0.2.10
storage:
  claims:
    driver: rbd
  existingCeph:
    adminKey:
      file: c-secrets/ceph-admin-key
    fsid: 11111111-2222-4333-8444-555555555555
    monitors:
      - 192.0.2.1
tls:
  acme:
    email: admin@example.test
    secrets:
      cloudflare-api-token:
        api-token:
          file: c-secrets/api-token
    solvers:
      - dns01:
          cloudflare:
            apiTokenSecretRef:
              key: api-token
              name: cloudflare-api-token
cloud:
  domains:
    - label: Atmosphere
      name: atmosphere
  flavors:
    - extraSpecs:
        hw:cpu_cores: 1
      name: small
      private: true
      ram: 2048
      vcpus: 1
  images: []
  networks:
    - external: true
      name: public
      segmentationID: 100
      subnets:
        - cidr: 192.0.2.0/24
          gateway: none
          name: v4
          pools:
            - end: 192.0.2.200
              start: 192.0.2.100
      type: vlan
stages:
  ironic:
    enabled: true
  keystone:
    values:
      conf:
        keystone:
          DEFAULT:
            debug: false
            log_config_append: null
            max_token_gracePeriod: 9000000000
            ratio: 16
            text: "off"
  neutron-coredns:
    values:
      replicaCount: 2
  percona:
    patches:
      - patch: |
          apiVersion: pxc.percona.com/v1
          kind: PerconaXtraDBCluster
          metadata:
              name: percona-xtradb
          spec:
              pxc:
                  gracePeriod: 900
        target:
          kind: PerconaXtraDBCluster
          name: percona-xtradb
  staffeln:
    enabled: false
