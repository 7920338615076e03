# What Prometheus scrapes. A target's instance is its pod, or its node when there is one per node,
# and the labels that would change with each restart are dropped.
alertmanager:
  serviceMonitor:
    relabelings: &by-pod
      - &pod-name {sourceLabels: [__meta_kubernetes_pod_name], targetLabel: instance}
      - &drop {action: labeldrop, regex: ^(container|namespace|pod|node|service)$}
kubeApiServer:
  serviceMonitor:
    relabelings: &by-node
      - {sourceLabels: [__meta_kubernetes_pod_node_name], targetLabel: instance}
      - *drop
kubelet:
  serviceMonitor:
    relabelings: &by-kubelet
      - {sourceLabels: [__metrics_path__], targetLabel: metrics_path}
      - {sourceLabels: [node], targetLabel: instance}
      - *drop
    cAdvisorRelabelings: *by-kubelet
    probesRelabelings: *by-kubelet
kubeScheduler:
  service: {port: 10259, targetPort: 10259}
  serviceMonitor: {https: true, insecureSkipVerify: true, relabelings: *by-node}
kubeControllerManager: {serviceMonitor: {relabelings: *by-node}}
kubeEtcd: {serviceMonitor: {relabelings: *by-node}}
kubeProxy: {serviceMonitor: {relabelings: *by-node}}
coreDns: {serviceMonitor: {relabelings: *by-pod}}
grafana: {serviceMonitor: {relabelings: *by-pod}}
prometheusOperator: {serviceMonitor: {relabelings: *by-pod}}
kube-state-metrics: {prometheus: {monitor: {relabelings: *by-pod}}}
prometheus-node-exporter:
  prometheus:
    monitor:
      scheme: https
      tlsConfig: {caFile: /certs/ca.crt, certFile: /certs/tls.crt, keyFile: /certs/tls.key}
      relabelings: *by-node

prometheus:
  serviceMonitor: {relabelings: *by-pod}
  additionalServiceMonitors:
    - name: goldpinger
      jobLabel: app.kubernetes.io/instance
      selector: {matchLabels: {app.kubernetes.io/name: goldpinger, app.kubernetes.io/instance: goldpinger}}
      endpoints: [{port: http, relabelings: *by-node}]
    - name: ceph
      jobLabel: application
      namespaceSelector: &openstack {matchNames: [openstack]}
      selector: {matchLabels: {application: ceph}}
      endpoints:
        - port: metrics
          honorLabels: true
          relabelings: [{action: replace, regex: (.*), targetLabel: cluster, replacement: ceph}, *drop]
    - name: coredns
      jobLabel: app.kubernetes.io/name
      namespaceSelector: *openstack
      selector: {matchLabels: {app.kubernetes.io/name: coredns, app.kubernetes.io/component: metrics}}
      endpoints:
        - port: metrics
          relabelings: [{sourceLabels: [__meta_kubernetes_pod_label_application], targetLabel: application}, *pod-name, *drop]
    - name: keycloak
      jobLabel: application
      namespaceSelector: {matchNames: [auth-system]}
      selector: {matchLabels: {app.kubernetes.io/name: keycloak, app.kubernetes.io/component: metrics}}
      endpoints: [{port: http, relabelings: *by-pod}]
    - name: memcached
      jobLabel: application
      namespaceSelector: *openstack
      selector: {matchLabels: {application: memcached, component: server}}
      endpoints: &each-pod [{port: metrics, relabelings: *by-pod}]
    - name: ingress-nginx-controller
      jobLabel: app.kubernetes.io/instance
      namespaceSelector: {matchNames: [ingress-nginx]}
      selector:
        matchLabels: {app.kubernetes.io/name: ingress-nginx, app.kubernetes.io/instance: ingress-nginx, app.kubernetes.io/component: controller}
      endpoints: [{port: metrics, relabelings: *by-node}]
    - name: openstack-exporter
      jobLabel: jobLabel
      namespaceSelector: *openstack
      selector: {matchLabels: {application: openstack-exporter}}
      endpoints:
        - port: metrics
          interval: 1m
          scrapeTimeout: 30s
          relabelings: &one-instance [{action: replace, regex: (.*), targetLabel: instance, replacement: default}]
    - name: percona-xtradb-haproxy
      jobLabel: app.kubernetes.io/component
      namespaceSelector: *openstack
      selector: {matchLabels: {name: percona-xtradb-haproxy-metrics}}
      endpoints: [{port: metrics, interval: 1m, relabelings: *one-instance}]
  additionalPodMonitors:
    - name: ipmi-exporter
      jobLabel: job
      selector: {matchLabels: {application: ipmi-exporter}}
      podMetricsEndpoints: &each-node [{port: metrics, interval: 60s, relabelings: *by-node}]
    - name: libvirt-exporter
      jobLabel: job
      namespaceSelector: *openstack
      selector: {matchLabels: {application: libvirt, component: libvirt}}
      podMetricsEndpoints: *each-node
    - name: openstack-database-exporter
      jobLabel: job
      namespaceSelector: *openstack
      selector: {matchLabels: {application: openstack-database-exporter}}
      podMetricsEndpoints: [{port: metrics, interval: 60s, relabelings: *by-pod}]
    - name: percona-xtradb-pxc
      jobLabel: app.kubernetes.io/component
      namespaceSelector: *openstack
      selector: {matchLabels: {app.kubernetes.io/instance: percona-xtradb, app.kubernetes.io/component: pxc}}
      podMetricsEndpoints: *each-pod
    - name: rabbitmq
      jobLabel: app.kubernetes.io/component
      namespaceSelector: *openstack
      selector: {matchLabels: {app.kubernetes.io/component: rabbitmq}}
      podMetricsEndpoints: [{port: prometheus, relabelings: *by-pod}]
    - name: valkey
      jobLabel: app.kubernetes.io/name
      namespaceSelector: *openstack
      selector: {matchLabels: {app.kubernetes.io/name: valkey}}
      podMetricsEndpoints: *each-pod
