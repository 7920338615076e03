apiVersion: stackctl/v1
kind: Stack
domain: cloud.example.test
profile: ha
network: {backend: ovn, vip: 192.0.2.10}
storage:
  ceph: {devices: [/dev/vdb]}
  claims: {driver: rbd}
