apiVersion: stackctl/v1
kind: Stack
profile: aio
domain: cloud.example.test
storage: {ceph: {devices: [/dev/vdb]}}
stages:
  designate: {enabled: true}
  ironic: {enabled: true}
