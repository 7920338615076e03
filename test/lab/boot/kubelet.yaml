apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication: {x509: {clientCAFile: /lab/machines/pki/ca.crt}}
clusterDNS: [10.96.0.10]
clusterDomain: cluster.local
maxPods: 250 # as on the nodes that stackctl builds
runtimeRequestTimeout: 15m

# The node has no cgroups, and the disk is the machine's.
featureGates: {KubeletInUserNamespace: true}
cgroupDriver: cgroupfs
cgroupsPerQOS: false
enforceNodeAllocatable: []
failSwapOn: false
localStorageCapacityIsolation: false
evictionHard: {nodefs.available: "0%", imagefs.available: "0%"}
imageGCHighThresholdPercent: 100
