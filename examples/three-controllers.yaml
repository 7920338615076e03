# Three controllers and a compute node, prepared over SSH, with Ceph on a spare disk of each.
apiVersion: stackctl/v1
kind: Stack
profile: ha
domain: cloud.example.test

x-ssh: &ssh {user: ubuntu} # has sudo without a password; the hosts' keys are in ~/.ssh/known_hosts
nodes:
  - {name: ctl1, address: 192.0.2.11, roles: [controller], ssh: *ssh}
  - {name: ctl2, address: 192.0.2.12, roles: [controller], ssh: *ssh}
  - {name: ctl3, address: 192.0.2.13, roles: [controller], ssh: *ssh}
  - {name: kvm1, address: 192.0.2.21, roles: [compute], ssh: *ssh}

kubernetes:
  vip: 192.0.2.9 # a free address, for the Kubernetes API
network:
  backend: ovn
  externalInterface: eno2 # carries the public network, and has no address of its own
  vip: 192.0.2.10 # a free address in a subnet that every controller is in; *.cloud.example.test points here
storage:
  ceph: {devices: [/dev/sdb]}
tls:
  acme: {email: admin@example.test} # Let's Encrypt must reach port 80 of network.vip
cloud:
  networks:
    - name: public
      external: true
      subnets:
        - cidr: 203.0.113.0/24
          gateway: 203.0.113.1
          pools: [{start: 203.0.113.100, end: 203.0.113.200}]
