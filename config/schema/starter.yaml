apiVersion: stackctl/v1
kind: Stack

profile: aio                 # aio: one replica of each | ha: three controllers | none: only your own stages
domain: cloud.example.test   # holds dashboard.DOMAIN and the other public names; NODE-IP.nip.io needs no DNS

# Without nodes, stackctl uses the cluster in your kubeconfig.
# nodes:
#   - {name: node1, address: 192.0.2.1, ssh: {user: ubuntu}}

# Without storage, aio puts Ceph on a loop file of its node, or runs without volumes on an existing cluster.
# storage:
#   ceph: {devices: [/dev/vdb]}

# Without an external interface, aio gives its servers NAT.
# network: {backend: ovn, externalInterface: eth1}

# Without tls, the certificates are self-signed.
# tls:
#   acme: {email: admin@example.test}

# stages:
#   manila: {enabled: false}
#   keystone:
#     values: {pod: {replicas: {api: 2}}}
