# The spec of the CephObjectStore.
preservePoolsOnDelete: true
auth:
  keystone:
    acceptedRoles: [admin, member, service]
    implicitTenants: "true"
protocols:
  swift: {accountInUrl: true, versioningEnabled: true}
  s3: {enabled: true, authUseKeystone: true}
gateway:
  port: 80
  placement:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          - matchExpressions:
              - {key: openstack-control-plane, operator: In, values: [enabled]}
