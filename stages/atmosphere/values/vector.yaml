role: Agent
service: {enabled: false}
# journalctl finds the node's journal by the machine's ID.
extraVolumes:
  - {name: etc-machineid, hostPath: {path: /etc/machine-id, type: File}}
extraVolumeMounts:
  - {name: etc-machineid, mountPath: /etc/machine-id, readOnly: true}
customConfig:
  data_dir: /vector-data-dir
  sources:
    journald: {type: journald}
    kubernetes_logs: {type: kubernetes_logs}
  sinks:
    loki_journald:
      {type: loki, inputs: [journald], endpoint: "http://loki-gateway", encoding: {codec: text}, out_of_order_action: accept}
    loki_kubernetes_logs:
      {type: loki, inputs: [kubernetes_logs], endpoint: "http://loki-gateway", encoding: {codec: text}, out_of_order_action: accept}
