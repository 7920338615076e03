# shellcheck shell=bash
# The root filesystem of a node, and of the test host beside it.
bootstrap containerd runc containernetworking-plugins etcd-server \
	iptables nftables conntrack iproute2 ethtool iputils-ping tcpdump dnsmasq-base \
	procps util-linux mount tini curl jq ca-certificates busybox-static
# The charts load kernel modules in the node's root, which a user namespace may not do.
ln -s /usr/bin/true root/usr/local/sbin/modprobe
mkdir -p root/lib/modules
