tunnel: geneve
tunnelPort: 6082 # OVN's Geneve tunnels take the standard port
upgradeCompatibility: "1.13"
hubble: {enabled: false}
image: {useDigest: false}
operator:
  image: {useDigest: false}
  nodeSelector: {openstack-control-plane: enabled}
