containers:
  - name: registry
    image: magnum_registry
    env: [{name: REGISTRY_STORAGE_MAINTENANCE_READONLY, value: '{"enabled": true}'}]
    ports: [{name: registry, containerPort: 5000, protocol: TCP}]
    readinessProbe: &answers
      httpGet: {path: /, port: 5000}
    livenessProbe: *answers
