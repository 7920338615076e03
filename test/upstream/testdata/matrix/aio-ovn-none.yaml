apiVersion: stackctl/v1
kind: Stack
domain: cloud.example.test
profile: aio
network: {backend: ovn}
storage: {none: true}
stages:
  keycloak: {enabled: false}
  cinder:
    enabled: true
    values:
      conf:
        cinder:
          DEFAULT: {enabled_backends: array, default_volume_type: array}
        backends:
          array: {volume_backend_name: array, volume_driver: cinder.volume.drivers.pure.PureISCSIDriver}
