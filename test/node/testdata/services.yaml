# Placement and Glance beside Keystone. Glance keeps its images in a folder, since the guest has no Ceph.
storage: {none: true, claims: {class: guest}}

images:
  overrides:
    bootstrap: &openstack guest.test/openstack:1
    ks_service: *openstack
    ks_endpoints: *openstack
    placement: *openstack
    placement_db_sync: *openstack
    glance_api: *openstack
    glance_db_sync: *openstack
    glance_metadefs_load: *openstack
    glance_storage_init: *openstack

stages:
  volume: {manifests: ./volume}
  placement:
    enabled: true
    timeout: 60m
    values: {conf: {placement_api_uwsgi: {uwsgi: {processes: 1}}}}
    patches:
      - target: {kind: Deployment}
        patch: |
          - {op: remove, path: /spec/template/spec/containers/0/livenessProbe}
          - {op: add, path: /spec/template/spec/containers/0/readinessProbe/timeoutSeconds, value: 60}
  glance:
    enabled: true
    needs: [volume]
    timeout: 60m
    values:
      volume: {size: 1Gi}
      conf: {glance: {DEFAULT: {workers: 1}}, glance_api_uwsgi: {uwsgi: {processes: 1}}}
      pod: {probes: {api: {glance-api: {readiness: {params: {timeoutSeconds: 60}}, liveness: {enabled: false}}}}}
