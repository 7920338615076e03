manifests: {ingress_api: false, service_ingress_api: false}
endpoints:
  mdns:
    name: minidns
    hosts: {default: minidns, public: designate-mdns}
    path: {default: /}
    scheme: {default: tcp}
    port:
      ipc: {default: 5354}
pod:
  replicas: {api: 3, central: 3, mdns: 3, sink: 3, worker: 3, producer: 1}
conf:
  designate:
    DEFAULT: {log_config_append: null}
  # The name servers are the user's to list; the chart's pool names a PowerDNS that is not there.
  pools: "[]\n" # the chart would put text of one line in quotes
