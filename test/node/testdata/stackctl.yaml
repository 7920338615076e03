# The stages host and kubernetes, and one pod to show that the cluster works. The test adds nodes and host.files.
apiVersion: stackctl/v1
kind: Stack
profile: none
domain: cloud.example.test
storage: {ceph: {loopFileGiB: 1}}

host:
  registries:
    registry.k8s.io: &mirrored {mirrors: ["http://127.0.0.1:5050"]}
    guest.test: *mirrored
    ghcr.io: *mirrored
    127.0.0.1:5050: {username: guest, password: 'pa"ss\word'}

# Under emulation, checking the control plane every second would take most of the machine.
x-probes: &probes
  livenessProbe: null
  startupProbe: null
  readinessProbe: {periodSeconds: 60, timeoutSeconds: 60}
kubernetes:
  version: 1.34.3
  extraArgs:
    controllerManager: {leader-elect: "false", node-monitor-grace-period: 5m}
    scheduler: {leader-elect: "false"}
    kubelet: {housekeeping-interval: 50s}
  patches:
    etcd: {spec: {containers: [{name: etcd, <<: *probes}]}}
    kube-apiserver: {spec: {containers: [{name: kube-apiserver, <<: *probes}]}}
    kube-scheduler: {spec: {containers: [{name: kube-scheduler, <<: *probes}]}}
    kube-controller-manager: {spec: {containers: [{name: kube-controller-manager, livenessProbe: null, startupProbe: null}]}}
    kubeletconfiguration: {runtimeRequestTimeout: 30m}
    corednsdeployment:
      spec: {replicas: 1, template: {spec: {containers: [{name: coredns, livenessProbe: null, readinessProbe: {timeoutSeconds: 30}}]}}}

stages:
  node-labels: {enabled: true}
  proof: {namespace: proof, manifests: ./proof, timeout: 60m}
