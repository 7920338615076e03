apiVersion: stackctl/v1
kind: Stack
profile: aio
domain: cloud.example.test
network: {backend: openvswitch, vip: 192.0.2.10}
storage: {ceph: {devices: [/dev/vdb]}}
stages:
  keystone:
    values: {pod: {replicas: {api: 2}}}
  orc: {version: v2.6.0}
  manila: {enabled: false}
  billing:
    needs: [cert-manager]
    namespace: billing
    chart: ./charts/billing
  billing-config:
    needs: [billing]
    namespace: billing
    manifests: ./billing
    wait:
      - {resource: ledgers.example.test/main, condition: Ready}
      - {service: billing-api}
