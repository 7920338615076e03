clusterName: ceph
# Each stage declares the pools that it uses.
cephBlockPools: []
cephFileSystems: []
cephObjectStores: []
configOverride: |
  [client]
  rgw_keystone accepted admin roles = admin
