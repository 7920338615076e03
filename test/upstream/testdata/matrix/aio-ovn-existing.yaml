apiVersion: stackctl/v1
kind: Stack
domain: cloud.example.test
profile: aio
network: {backend: ovn, externalInterface: eth1}
storage:
  existingCeph:
    fsid: 00000000-0000-4000-8000-000000000000
    monitors: [192.0.2.21]
    adminKey: ZmFrZS1jZXBoLWFkbWlu
  claims: {driver: rbd}
stages:
  designate: {enabled: true}
  ironic: {enabled: true}
