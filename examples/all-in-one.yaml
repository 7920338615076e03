# The whole cloud on the machine that stackctl runs on: sudo stackctl up -f all-in-one.yaml
# With no storage given, Ceph lives on a loop file. With no tls, the cloud signs its own certificates.
apiVersion: stackctl/v1
kind: Stack
profile: aio
domain: 192.0.2.10.nip.io # needs no DNS records
nodes:
  - {name: cloud1, address: 192.0.2.10, local: true} # its short hostname and its address
