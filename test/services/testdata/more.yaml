# Every setting, and names that mean something in a URL.
cloud:
  flavors:
    - {name: "c1 a&b=c/ü", id: custom-1, vcpus: 2, ram: 1024, disk: 5, ephemeral: 1, swap: 256, private: true, extraSpecs: {"hw:cpu_policy": dedicated}}
  networks:
    - name: "office #2&x=y"
      type: vlan
      segmentationID: 120
      mtu: 1400
      shared: false
      portSecurity: false
      subnets:
        - cidr: 192.0.2.0/24
          gateway: none
          dhcp: false
          dns: [192.0.2.54, 192.0.2.53]
          pools: [{start: 192.0.2.100, end: 192.0.2.110}, {start: 192.0.2.20, end: 192.0.2.30}]
          routes: [{destination: 203.0.113.0/24, nextHop: 192.0.2.2}, {destination: 198.51.100.0/24, nextHop: 192.0.2.2}]
        - {name: six, cidr: "2001:DB8:0::/64", gateway: "2001:DB8::0001", dns: ["2001:DB8::0053"], ipv6AddressMode: slaac, ipv6RAMode: slaac}
  images:
    - {name: "ubuntu:24.04 <a&b>", url: "https://images.example.test/a.qcow2", visibility: community, minDisk: 3, minRAM: 64, tags: [b, a], properties: {os_distro: ubuntu, "a/b~c": "<&>"}}
  domains:
    - {name: Second_realm}
