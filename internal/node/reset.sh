# Takes Kubernetes off a node whose kubelet has stopped. The caller sets $socket and $vip.

# The pods are killed first: when kubeadm fails to stop them, as it does on a busy node, it only warns.
if systemctl is-active --quiet kubepods.slice; then
	systemctl kill --signal=KILL kubepods.slice || true
	systemctl stop kubepods.slice
fi
# Leaving etcd in good order is skipped, since all its members go.
kubeadm reset --force --skip-phases=remove-etcd-member --cri-socket "$socket" >/dev/null
for link in cni0 cilium_host cilium_vxlan; do ip link delete $link 2>/dev/null || true; done
[ -z "$vip" ] || ip -4 address flush to "$vip/32"

# A new cluster would trip over what the stack's pods keep on the node.
rm -f /etc/cni/net.d/05-cilium.conf*
wipe /etc/kubernetes /var/lib/kubelet /var/lib/etcd /var/lib/rook /var/lib/openstack-helm \
	/opt/local-path-provisioner /var/log/pods /var/log/containers
