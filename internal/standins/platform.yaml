# Stand-ins for everything but the OpenStack-Helm charts. The sandbox's reactions go by these workloads' names.
- name: cilium
  version: 1.14.8
  source: kubernetes
  dir: roles/cilium/files/chart
  workloads:
    - {name: cilium, kind: DaemonSet, image: image, on: any, hostNetwork: true}
    - {name: cilium-operator, image: operator.image, on: any, hostNetwork: true}

- name: envoy-gateway
  version: v1.7.0
  source: kubernetes
  dir: roles/envoy_gateway/files/chart
  crds:
    gateway.networking.k8s.io/v1: BackendTLSPolicy GatewayClass* Gateway GRPCRoute HTTPRoute
    gateway.networking.k8s.io/v1beta1: ReferenceGrant
    gateway.networking.k8s.io/v1alpha2: TCPRoute UDPRoute
    gateway.networking.k8s.io/v1alpha3: TLSRoute
    gateway.networking.x-k8s.io/v1alpha1: XBackendTrafficPolicy XListenerSet XMesh*
    gateway.envoyproxy.io/v1alpha1: >-
      Backend BackendTrafficPolicy ClientTrafficPolicy EnvoyExtensionPolicy EnvoyPatchPolicy EnvoyProxy HTTPRouteFilter SecurityPolicy
  workloads:
    - {name: envoy-gateway-gateway-helm-certgen, kind: Job, hook: &before "pre-install,pre-upgrade"}
    - name: envoy-gateway
      image: deployment.envoyGateway.image
      secrets: [envoy-gateway]
      services: {envoy-gateway: [18000, 18001, 18002, 19001, 9443]}
  webhooks:
    - name: envoy-gateway-topology-injector.envoy-gateway-system
      kinds: [Mutating]
      service: envoy-gateway
      port: 9443
      resources: [pods/binding]
      failOpen: true
      hook: *before

- name: cert-manager
  version: v1.15.5
  source: cert-manager
  dir: roles/cert_manager/files/chart
  crds:
    cert-manager.io/v1: CertificateRequest Certificate ClusterIssuer* Issuer
    acme.cert-manager.io/v1: Challenge Order
  workloads:
    - {name: cert-manager, image: image, services: {cert-manager: [9402]}}
    - {name: cert-manager-cainjector, image: cainjector.image}
    - {name: cert-manager-webhook, image: webhook.image, services: {cert-manager-webhook: [443]}}
    - {name: cert-manager-startupapicheck, kind: Job, hook: post-install, image: startupapicheck.image}
  webhooks:
    - &cert-manager
      name: cert-manager-webhook
      kinds: [Validating]
      service: cert-manager-webhook
      resources: ["*/*.cert-manager.io", "*/*.acme.cert-manager.io"]
      caSecret: cert-manager-webhook-ca
    - {<<: *cert-manager, kinds: [Mutating], resources: [certificaterequests.cert-manager.io]}

- name: ingress-nginx
  version: 4.12.1
  workloads:
    - name: ingress-nginx-admission-create
      kind: Job
      hook: *before
      args: [create, --host=ingress-nginx-controller-admission.ingress-nginx.svc, --secret-name=ingress-nginx-admission]
    - name: ingress-nginx-controller
      kind: DaemonSet
      hostNetwork: true
      secrets: [ingress-nginx-admission]
      services:
        ingress-nginx-controller: [80, 443, 5354]
        ingress-nginx-controller-admission: [443]
        ingress-nginx-controller-metrics: [10254]
        ingress-nginx-defaultbackend: [80]
    - name: ingress-nginx-admission-patch
      kind: Job
      hook: &after post-install,post-upgrade
      args: [patch, --webhook-name=ingress-nginx-admission, --secret-name=ingress-nginx-admission]
  webhooks:
    - {name: ingress-nginx-admission, kinds: [Validating], service: ingress-nginx-controller-admission, resources: [ingresses.networking.k8s.io]}

- name: local-path-provisioner
  version: 0.0.24
  workloads:
    - {name: local-path-provisioner, image: image}

- name: ceph-csi-rbd
  version: 3.11.0
  workloads:
    - name: ceph-csi-rbd-provisioner
      image: provisioner.provisioner.image
      services: {ceph-csi-rbd-provisioner-http-metrics: [8080], ceph-csi-rbd-nodeplugin-http-metrics: [8080]}

- name: rabbitmq-cluster-operator
  version: 4.4.34
  crds:
    rabbitmq.com/v1beta1: >-
      RabbitmqCluster Binding Exchange Federation OperatorPolicy Permission Policy Queue SchemaReplication Shovel TopicPermission User Vhost
    rabbitmq.com/v1alpha1: SuperStream
  workloads:
    - {name: rabbitmq-cluster-operator, image: clusterOperator.image}
    - name: rabbitmq-messaging-topology-operator
      image: msgTopologyOperator.image
      secrets: [&topology rabbitmq-messaging-topology-operator-webhook]
      services: {rabbitmq-messaging-topology-operator-webhook: [443]}
  webhooks:
    - name: rabbitmq-messaging-topology-operator-webhook-openstack
      kinds: [Validating]
      service: *topology
      certificate: *topology
      resources: [queues.rabbitmq.com, users.rabbitmq.com, vhosts.rabbitmq.com]

- name: pxc-operator
  version: 1.18.0
  crds:
    pxc.percona.com/v1: PerconaXtraDBCluster PerconaXtraDBClusterBackup PerconaXtraDBClusterRestore
  workloads:
    - {name: pxc-operator}

- name: valkey
  version: 2.4.6
  workloads:
    - name: valkey-node
      kind: StatefulSet
      image: image
      secrets: [valkey-server-certs]
      services: {valkey: [6379, 26379], valkey-headless: [6379, 26379], valkey-metrics: [9121]}

- name: keycloak
  version: 21.4.1
  workloads:
    - {name: keycloak, kind: StatefulSet, image: image, services: {keycloak: [80], keycloak-headless: [8080], keycloak-metrics: [8080]}}

- name: rook-ceph
  version: v1.15.9
  crds:
    ceph.rook.io/v1: >-
      CephBlockPool CephBlockPoolRadosNamespace CephBucketNotification CephBucketTopic CephClient CephCluster CephCOSIDriver
      CephFilesystem CephFilesystemMirror CephFilesystemSubVolumeGroup CephNFS CephObjectRealm CephObjectStore CephObjectStoreUser
      CephObjectZone CephObjectZoneGroup CephRBDMirror
    objectbucket.io/v1alpha1: ObjectBucket* ObjectBucketClaim
  workloads:
    - {name: rook-ceph-operator, image: image}

- {name: rook-ceph-cluster, version: v1.15.9}
- {name: ceph-provisioners, version: 0.1.8}

- name: coredns
  version: 1.31.0
  workloads:
    - {name: neutron-coredns, image: image, services: {neutron-coredns: [53, 5301, 5302], neutron-coredns-metrics: [9153]}}

- &orc
  name: orc
  source: orc-v2.2.0
  file: config/default/objects.yaml
  namespace: orc-system
  crds:
    openstack.k-orc.cloud/v1alpha1: Flavor FloatingIP Image Network Port Project Router RouterInterface SecurityGroup Server ServerGroup Subnet
  workloads:
    - {name: orc-controller-manager, image: "controller:latest", services: {orc-controller-manager-metrics-service: [8443]}}
- <<: *orc
  source: orc-v2.6.0
  crds:
    openstack.k-orc.cloud/v1alpha1: >-
      Flavor FloatingIP Image Network Port Project Router RouterInterface SecurityGroup Server ServerGroup Subnet
      AddressScope ApplicationCredential Domain Endpoint Group KeyPair Role Service Trunk User Volume VolumeType

# Every version of a Cluster API provider has the newest one's CRDs.
- name: capi
  source: kubernetes
  dir: roles/cluster_api/files/providers/cluster-api
  file: core-components.yaml
  versions: &core [v1.13.2, v1.10.5, v1.9.6, v1.8.4, v1.6.0, v1.5.1, v1.4.4, v1.3.2]
  namespace: capi-system
  crds:
    cluster.x-k8s.io/v1beta1,v1beta2: Cluster ClusterClass Machine MachineDeployment MachineDrainRule MachineHealthCheck MachinePool MachineSet
    addons.cluster.x-k8s.io/v1beta2: ClusterResourceSet ClusterResourceSetBinding
    runtime.cluster.x-k8s.io/v1beta2: ExtensionConfig*
    ipam.cluster.x-k8s.io/v1beta2: IPAddress IPAddressClaim
  workloads:
    - name: capi-controller-manager
      args: ["--feature-gates=ClusterTopology=${CLUSTER_TOPOLOGY:=false}"]
      secrets: [capi-serving-cert]
      services: {capi-webhook-service: [443]}
  webhooks:
    - name: capi-KIND-webhook-configuration
      kinds: &both [Validating, Mutating]
      service: capi-webhook-service
      certificate: capi-serving-cert
      resources: [clusters.cluster.x-k8s.io, machines.cluster.x-k8s.io]

- name: capi-kubeadm-bootstrap
  source: kubernetes
  dir: roles/cluster_api/files/providers/bootstrap-kubeadm
  file: bootstrap-components.yaml
  versions: *core
  namespace: capi-kubeadm-bootstrap-system
  crds:
    bootstrap.cluster.x-k8s.io/v1beta2: KubeadmConfig KubeadmConfigTemplate
  workloads:
    - name: capi-kubeadm-bootstrap-controller-manager
      secrets: [capi-kubeadm-bootstrap-serving-cert]
      services: {capi-kubeadm-bootstrap-webhook-service: [443]}
  webhooks:
    - name: capi-kubeadm-bootstrap-KIND-webhook-configuration
      kinds: *both
      service: capi-kubeadm-bootstrap-webhook-service
      certificate: capi-kubeadm-bootstrap-serving-cert
      resources: [kubeadmconfigtemplates.bootstrap.cluster.x-k8s.io]

- name: capi-kubeadm-control-plane
  source: kubernetes
  dir: roles/cluster_api/files/providers/control-plane-kubeadm
  file: control-plane-components.yaml
  versions: *core
  namespace: capi-kubeadm-control-plane-system
  crds:
    controlplane.cluster.x-k8s.io/v1beta2: KubeadmControlPlane KubeadmControlPlaneTemplate
  workloads:
    - name: capi-kubeadm-control-plane-controller-manager
      secrets: [capi-kubeadm-control-plane-serving-cert]
      services: {capi-kubeadm-control-plane-webhook-service: [443]}
  webhooks:
    - name: capi-kubeadm-control-plane-KIND-webhook-configuration
      kinds: *both
      service: capi-kubeadm-control-plane-webhook-service
      certificate: capi-kubeadm-control-plane-serving-cert
      resources: [kubeadmcontrolplanes.controlplane.cluster.x-k8s.io]

- &capo
  name: capo
  source: kubernetes
  dir: roles/cluster_api/files/providers/infrastructure-openstack
  file: infrastructure-components.yaml
  versions: [v0.14.4, v0.12.7, v0.9.0, v0.8.0, v0.7.1, v0.7.0]
  namespace: capo-system
  crds: &capo-crds
    infrastructure.cluster.x-k8s.io/v1beta1: OpenStackCluster OpenStackClusterTemplate OpenStackMachine OpenStackMachineTemplate
    infrastructure.cluster.x-k8s.io/v1alpha1: OpenStackClusterIdentity* OpenStackFloatingIPPool OpenStackServer
  workloads:
    - {name: capo-controller-manager, secrets: [capo-serving-cert], services: {capo-webhook-service: [443]}}
  webhooks:
    - name: capo-KIND-webhook-configuration
      kinds: [Validating]
      service: capo-webhook-service
      certificate: capo-serving-cert
      resources: [openstackclusters.infrastructure.cluster.x-k8s.io, openstackmachines.infrastructure.cluster.x-k8s.io]
- <<: *capo
  versions: [v0.11.6, v0.11.2]
  crds: {<<: *capo-crds, openstack.k-orc.cloud/v1alpha1: Image}

- name: secretgen
  source: common
  file: roles/secretgen_controller/templates/release.yml.tpl
  namespace: secretgen-controller
  crds:
    secretgen.carvel.dev/v1alpha1: SecretExport SecretImport SecretTemplate
    secretgen.k14s.io/v1alpha1: Certificate Password RSAKey SSHKey
  workloads:
    - {name: secretgen-controller, image: "{{ secretgen_controller_image }}"}

- name: node-feature-discovery
  version: 0.15.4
  crds:
    nfd.k8s-sigs.io/v1alpha1: NodeFeature NodeFeatureRule*
  workloads:
    - {name: node-feature-discovery-worker, kind: DaemonSet, image: image, on: any}

- name: kube-prometheus-stack
  version: 60.2.0
  crds:
    monitoring.coreos.com/v1: Alertmanager PodMonitor Probe Prometheus PrometheusRule ServiceMonitor ThanosRuler
    monitoring.coreos.com/v1alpha1: AlertmanagerConfig PrometheusAgent ScrapeConfig
  workloads:
    - name: kube-prometheus-stack-admission-create
      kind: Job
      hook: *before
      args: [create, --host=kube-prometheus-stack-operator.monitoring.svc, --secret-name=kube-prometheus-stack-admission]
    - name: kube-prometheus-stack-operator
      image: prometheusOperator.image
      secrets: [kube-prometheus-stack-admission]
      services:
        kube-prometheus-stack-operator: [443]
        kube-prometheus-stack-alertmanager: [9093, 8080, 8081, 8082]
        kube-prometheus-stack-grafana: [80]
        kube-prometheus-stack-kube-state-metrics: [8080]
        kube-prometheus-stack-prometheus: [9090, 8080, 8081, 8082]
        kube-prometheus-stack-prometheus-node-exporter: [9100]
        kube-system/kube-prometheus-stack-coredns: [9153]
        kube-system/kube-prometheus-stack-kube-controller-manager: [10257]
        kube-system/kube-prometheus-stack-kube-etcd: [2381]
        kube-system/kube-prometheus-stack-kube-proxy: [10249]
        kube-system/kube-prometheus-stack-kube-scheduler: [10259]
    - name: kube-prometheus-stack-admission-patch
      kind: Job
      hook: *after
      args: [patch, --webhook-name=kube-prometheus-stack-admission, --secret-name=kube-prometheus-stack-admission]
  webhooks:
    - name: kube-prometheus-stack-admission
      kinds: *both
      service: kube-prometheus-stack-operator
      resources: [prometheusrules.monitoring.coreos.com]
      failOpen: true

- name: loki
  version: 6.6.3
  workloads:
    - name: loki
      kind: StatefulSet
      image: loki.image
      services:
        loki: [3100, 9095]
        loki-chunks-cache: [11211, 9150]
        loki-gateway: [80]
        loki-headless: [3100]
        loki-memberlist: [7946]
        loki-results-cache: [11211, 9150]

- name: vector
  version: 0.33.0
  workloads:
    - {name: vector, kind: DaemonSet, image: image, services: {vector-headless: []}}

- name: goldpinger
  version: 1.0.0
  workloads:
    - {name: goldpinger, kind: DaemonSet, image: image, services: {goldpinger: [8081]}}

- name: prometheus-pushgateway
  version: 2.13.0
  workloads:
    - {name: prometheus-pushgateway, image: image, services: {prometheus-pushgateway: [9091]}}

- name: prometheus-smartctl-exporter
  version: 0.16.0
  workloads:
    - {name: prometheus-smartctl-exporter-0, kind: DaemonSet, image: image, services: {prometheus-smartctl-exporter: [80]}}
