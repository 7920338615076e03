defaultRules:
  disabled: {etcdHighNumberOfFailedGRPCRequests: true}
  rules:
    configReloaders: true
    etcd: true
    general: true
    kubePrometheusGeneral: true
    kubePrometheusNodeRecording: true
    kubeStateMetrics: true
    network: true
    prometheus: true
    prometheusOperator: true
    # Atmosphere's own rule sets cover the rest.
    alertmanager: false
    k8s: false
    kubeApiserverAvailability: false
    kubeApiserverBurnrate: false
    kubeApiserverHistogram: false
    kubeApiserverSlos: false
    kubeControllerManager: false
    kubeProxy: false
    kubeSchedulerAlerting: false
    kubeSchedulerRecording: false
    kubelet: false
    kubernetesApps: false
    kubernetesResources: false
    kubernetesStorage: false
    kubernetesSystem: false
    node: false
    nodeExporterAlerting: false
    nodeExporterRecording: false
    windows: false

prometheusOperator:
  nodeSelector: &controllers {openstack-control-plane: enabled}
  admissionWebhooks: {patch: {nodeSelector: *controllers}}
kube-state-metrics: {nodeSelector: *controllers}

prometheus:
  prometheusSpec:
    nodeSelector: *controllers
    volumeMounts: [{name: certs, mountPath: /certs}]
    storageSpec:
      volumeClaimTemplate:
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 100Gi}}}

alertmanager:
  alertmanagerSpec:
    nodeSelector: *controllers
    storage:
      volumeClaimTemplate:
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 40Gi}}}
  config:
    # The receivers are empty until the operator's values fill them.
    receivers: [{name: "null"}, {name: notifier}, {name: heartbeat}]
    route:
      receiver: notifier
      group_by: [alertname, severity]
      routes:
        - {matchers: ['alertname = "InfoInhibitor"'], receiver: "null"}
        - {matchers: ['alertname = "Watchdog"'], receiver: heartbeat, group_wait: 0s, group_interval: 30s, repeat_interval: 15s}

grafana:
  nodeSelector: *controllers
  sidecar:
    datasources: {defaultDatasourceEnabled: false}
  additionalDataSources:
    - name: AlertManager
      uid: alertmanager
      type: alertmanager
      url: http://kube-prometheus-stack-alertmanager.monitoring:9093
      access: proxy
      editable: false
      jsonData: {implementation: prometheus, handleGrafanaManagedAlerts: true}
    - name: Prometheus
      uid: prometheus
      type: prometheus
      url: http://kube-prometheus-stack-prometheus.monitoring:9090
      access: proxy
      editable: false
      isDefault: true
      jsonData: {alertmanagerUid: alertmanager, timeInterval: 30s}
    - name: Loki
      uid: loki
      type: loki
      url: http://loki-gateway
      access: proxy
      editable: false
      version: 1
      jsonData: {alertmanagerUid: alertmanager}

prometheus-node-exporter:
  # The systemd collector talks to the node's D-Bus, which the default AppArmor profile forbids.
  podAnnotations: {container.apparmor.security.beta.kubernetes.io/node-exporter: unconfined}
  securityContext: {appArmorProfile: {type: Unconfined}}
  serviceAccount: {automountServiceAccountToken: true}
  configmaps: [{name: kube-prometheus-stack-node-exporter, mountPath: /config}]
  sidecarVolumeMount: [{name: certs, mountPath: /certs}]
  livenessProbe: {httpGet: {scheme: https}}
  readinessProbe: {httpGet: {scheme: https}}

# The certificate sidecars ask cert-manager for their pod's certificate and read it back.
# Helm expands the outer braces of the template, and the sidecar the inner ones.
extraManifests:
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata: &sidecar {name: kube-prometheus-stack-pod-tls-sidecar, namespace: monitoring}
    rules:
      - {apiGroups: [cert-manager.io], resources: [certificates], verbs: [get, list, create, watch]}
      - {apiGroups: [""], resources: [secrets], verbs: [get, list, patch, watch]}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: *sidecar
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: kube-prometheus-stack-pod-tls-sidecar}
    subjects:
      - {kind: ServiceAccount, name: kube-prometheus-stack-prometheus-node-exporter, namespace: monitoring}
      - {kind: ServiceAccount, name: kube-prometheus-stack-prometheus, namespace: monitoring}
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: kube-prometheus-stack-prometheus-tls}
    data:
      certificate-template.yml: &certificate |
        apiVersion: cert-manager.io/v1
        kind: Certificate
        metadata:
          name: '{{`{{ .PodInfo.Name }}`}}-tls'
          namespace: '{{`{{ .PodInfo.Namespace }}`}}'
        spec:
          secretName: '{{`{{ .PodInfo.Name }}`}}-tls'
          issuerRef: {kind: ClusterIssuer, name: kube-prometheus-stack}
          usages: [client auth, server auth]
          commonName: '{{`{{ .Hostname }}`}}'
          dnsNames: ['{{`{{ .Hostname }}`}}', '{{`{{ .FQDN }}`}}']
          ipAddresses: ['{{`{{ .PodInfo.IP }}`}}']
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: kube-prometheus-stack-node-exporter}
    data:
      certificate-template.yml: *certificate
      node-exporter.yml: |
        tls_server_config:
          min_version: TLS13
          cert_file: /certs/tls.crt
          key_file: /certs/tls.key
          client_ca_file: /certs/ca.crt
          client_auth_type: VerifyClientCertIfGiven # the kubelet's probes have no certificate
