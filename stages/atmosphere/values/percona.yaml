# The spec of the PerconaXtraDBCluster.
crVersion: 1.18.0
secretsName: percona-xtradb
enableVolumeExpansion: true
haproxy:
  enabled: true
  nodeSelector: &controllers {openstack-control-plane: enabled}
pxc:
  autoRecovery: true
  nodeSelector: *controllers
  # A member that is copying the whole database from another must not be killed for it.
  livenessProbes: {failureThreshold: 100, timeoutSeconds: 60}
  volumeSpec:
    persistentVolumeClaim:
      resources:
        requests: {storage: 160Gi}
  sidecars:
    - name: exporter
      image: prometheus_mysqld_exporter
      args: [--mysqld.username=monitor, --collect.info_schema.processlist]
      ports: [{name: metrics, containerPort: 9104, protocol: TCP}]
      readinessProbe:
        httpGet: {path: /, port: metrics}
      env:
        - name: MYSQLD_EXPORTER_PASSWORD
          valueFrom:
            secretKeyRef: {name: percona-xtradb, key: monitor}
