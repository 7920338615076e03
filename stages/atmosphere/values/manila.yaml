manifests: {ingress_api: false, service_ingress_api: false}
bootstrap:
  structured: {flavors: null, images: null} # the stage makes its own
pod:
  replicas: {api: 3, scheduler: 3}
  mounts:
    manila_share:
      manila_share:
        volumes: [{name: ssh-keys, secret: {secretName: manila-ssh-keys}}]
        volumeMounts: [{name: ssh-keys, mountPath: /etc/manila/ssh-keys}]
dependencies:
  static:
    bootstrap: # makes the default share type
      services: [{service: identity, endpoint: internal}, {service: sharev2, endpoint: internal}]
    share: # plugs itself into the service network
      pod: [{requireSameNode: true, labels: {application: openvswitch, component: server}}]
conf:
  manila:
    DEFAULT: {host: manila-share-worker, osapi_share_workers: 4}
    generic:
      service_instance_boot_from_volume: true
      service_instance_boot_volume_size: 20
      connect_share_server_to_tenant_network: true
      limit_ssh_access: true
      service_instance_password: null # the key below opens the share servers
      path_to_private_key: /etc/manila/ssh-keys/id_rsa
      path_to_public_key: /etc/manila/ssh-keys/id_rsa.pub
    glance: {endpoint_type: internalURL}
    nova: {endpoint_type: internalURL, api_microversion: "2.6"}
    oslo_messaging_notifications: {driver: noop}
