# The whole default stack on one node. `make demo` rehearses it on a sandbox.
apiVersion: stackctl/v1
kind: Stack
profile: aio
domain: cloud.example.test
storage: {ceph: {devices: [/dev/vdb]}}
