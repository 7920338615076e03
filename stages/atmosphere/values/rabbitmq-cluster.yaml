# The spec of each service's RabbitmqCluster.
replicas: 1
delayStartSeconds: 0 # the delay is for finding peers, and there are none
terminationGracePeriodSeconds: 15
persistence: {storage: 10Gi}
resources:
  requests: {cpu: 500m, memory: 1Gi}
rabbitmq:
  additionalConfig: |
    deprecated_features.permit.management_metrics_collection = true
    vm_memory_high_watermark.relative = 0.9
affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms:
        - matchExpressions:
            - {key: openstack-control-plane, operator: In, values: [enabled]}
