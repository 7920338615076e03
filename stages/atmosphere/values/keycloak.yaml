production: true
proxy: edge
auth: {adminUser: admin}
postgresql: {enabled: false}
externalDatabase: {database: keycloak, user: keycloak}
metrics: {enabled: true}
nodeSelector: {openstack-control-plane: enabled}
# The first start migrates the database.
startupProbe: {enabled: true, initialDelaySeconds: 5, failureThreshold: 120}

# What Keycloak's own image needs in a chart written for Bitnami's.
enableDefaultInitContainers: false
containerSecurityContext: {runAsUser: 1000, readOnlyRootFilesystem: false}
command:
  - /opt/keycloak/bin/kc.sh
  - --verbose
  - start
  - --health-enabled=true
  - --http-enabled=true
  - --http-port=8080
  - --hostname-strict=false
  - --spi-events-listener-jboss-logging-success-level=info
  - --spi-events-listener-jboss-logging-error-level=warn
  - --transaction-xa-enabled=false
  - --metrics-enabled=true
