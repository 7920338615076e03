apiVersion: stackctl/v1
kind: Stack
domain: cloud.example.test
profile: aio
storage:
  ceph: {devices: [/dev/vdb]}
