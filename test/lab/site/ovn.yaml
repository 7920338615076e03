# OVN, one broker outside the cluster, and the APIs of Octavia, Magnum, Manila and Designate.
network: {backend: ovn}
rabbitmq:
  existing: {host: broker.lab.test, username: admin, password: lab-broker}

# The default images are out of reach, so these services get a disk that cannot do their work.
x-disk: &disk {url: "http://files.lab.test/disk.raw", diskFormat: raw}
cloud:
  octavia: {image: *disk}
  manila: {image: *disk}
  magnum: {images: [{<<: *disk, name: kubernetes, properties: {os_distro: ubuntu}}]}

stages:
  horizon: {enabled: false} # It is in openvswitch.yaml: one machine cannot hold everything.
  designate: {enabled: true}
  valkey: # Its chart needs Bitnami's image,
    values: {replica: {replicaCount: 0}}
  octavia: # so Octavia has no job board.
    values: {conf: {octavia: {task_flow: {jobboard_enabled: false}}}}
  ovn: # A user namespace has only the datapath that runs in user space.
    values: {conf: {ovn_bridge_datapath_type: netdev}}
