apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: ipmi-exporter
  namespace: monitoring
  labels: {application: ipmi-exporter}
spec:
  selector:
    matchLabels: {application: ipmi-exporter}
  template:
    metadata:
      labels: {application: ipmi-exporter, job: ipmi}
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - {key: feature.node.kubernetes.io/cpu-cpuid.HYPERVISOR, operator: NotIn, values: ["true"]}
      volumes:
        - {name: dev-ipmi0, hostPath: {path: /dev/ipmi0}}
        - {name: ipmi-exporter, configMap: {name: ipmi-exporter}}
      containers:
        - name: exporter
          image: prometheus_ipmi_exporter
          args: [--config.file=/config.yml]
          ports: [{name: metrics, containerPort: 9290, protocol: TCP}]
          securityContext: {privileged: true, runAsUser: 0, runAsGroup: 0}
          volumeMounts:
            - {name: dev-ipmi0, mountPath: /dev/ipmi0}
            - {name: ipmi-exporter, mountPath: /config.yml, subPath: config.yml}
