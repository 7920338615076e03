# shellcheck shell=bash
# node.sh NUMBER runs a Kubernetes node. The first also runs the control plane.
# shellcheck source=test/lab/boot/machine.sh
source /lab/boot/machine.sh
name=node$1
address=192.0.2.1$1
pki=/lab/machines/pki
export KUBECONFIG=/lab/machines/node1/super-admin.conf GOGC=200

name_machine "$name" "$address"
machine_id=$(</proc/sys/kernel/random/uuid)
echo "${machine_id//-/}" >/etc/machine-id
ip address add "$address/24" dev eth0
ip link set eth0 up
ethtool --offload eth0 tx off
ip route add default via "$test_host"
for other in 1 2 3; do
	((other == $1)) || ip route add "10.244.$((other - 1)).0/24" via "192.0.2.1$other"
done
# These are settings of this network namespace. The first two are the ones that the host stage makes.
sysctl -qw net.ipv4.ip_forward=1 net.bridge.bridge-nf-call-iptables=1 net.ipv4.ip_unprivileged_port_start=0
iptables -t nat -A POSTROUTING -s 10.244.0.0/16 ! -d 10.244.0.0/16 -j MASQUERADE
# "ip netns exec" mounts sysfs anew, which a user namespace may do only while another is in view.
mount --mkdir -t sysfs sysfs /var/lib/neutron/openstack-helm/.sys

mkdir -p /etc/{containerd,cni/net.d} /var/lib/kubelet
cp /lab/boot/containerd.toml /etc/containerd/config.toml
sed "s|POD_RANGE|10.244.$(($1 - 1)).0/24|" /lab/boot/pods.conflist >/etc/cni/net.d/pods.conflist
daemon containerd

# Open vSwitch's datapath in user space rewrites a new tap's flags, and may undo it when libvirt brings it up.
raise_taps() {
	ip -json link show type tun | jq -r '.[] | select((.ifname | startswith("tap")) and (.flags | index("UP") | not)) | .ifname' |
		xargs -r -I{} ip link set {} up
}
daemon raise_taps

kubeadm_phase() {
	kubeadm init phase "$@" --cert-dir $pki --node-name "$name" --apiserver-advertise-address 192.0.2.11 --kubernetes-version 1.34.3
}

start_control_plane() {
	kubeadm init phase certs all --cert-dir $pki --apiserver-advertise-address "$address" --kubernetes-version 1.34.3
	kubeadm_phase kubeconfig all --kubeconfig-dir "/lab/machines/$name"
	daemon etcd --data-dir /var/lib/etcd --unsafe-no-fsync
	daemon kube-apiserver --advertise-address "$address" --etcd-servers http://127.0.0.1:2379 \
		--allow-privileged --authorization-mode Node,RBAC --service-cluster-ip-range 10.96.0.0/12 \
		--client-ca-file $pki/ca.crt --tls-cert-file $pki/apiserver.crt --tls-private-key-file $pki/apiserver.key \
		--kubelet-client-certificate $pki/apiserver-kubelet-client.crt --kubelet-client-key $pki/apiserver-kubelet-client.key \
		--kubelet-preferred-address-types InternalIP --service-account-issuer https://kubernetes.default.svc.cluster.local \
		--service-account-key-file $pki/sa.pub --service-account-signing-key-file $pki/sa.key \
		--requestheader-client-ca-file $pki/front-proxy-ca.crt \
		--audit-policy-file /lab/boot/audit.yaml --audit-log-path /lab/log/audit.log
	await kubectl get --raw /readyz
	daemon kube-controller-manager --kubeconfig "/lab/machines/$name/controller-manager.conf" --leader-elect=false --secure-port 0 \
		--use-service-account-credentials --root-ca-file $pki/ca.crt --service-account-private-key-file $pki/sa.key \
		--allocate-node-cidrs --cluster-cidr 10.244.0.0/16 --node-monitor-grace-period 5m
	daemon kube-scheduler --kubeconfig "/lab/machines/$name/scheduler.conf" --leader-elect=false --secure-port 0
	kubectl create clusterrolebinding kubelet-client --clusterrole system:kubelet-api-admin --user kube-apiserver-kubelet-client
	kubectl apply -f /lab/boot/coredns.yaml
}

if (($1 == 1)); then
	start_control_plane
else
	kubeadm_phase kubeconfig kubelet --kubeconfig-dir "/lab/machines/$name"
fi
daemon kubelet --config /lab/boot/kubelet.yaml --kubeconfig "/lab/machines/$name/kubelet.conf" --node-ip "$address"
daemon kube-proxy --kubeconfig $KUBECONFIG --cluster-cidr 10.244.0.0/16 \
	--conntrack-max-per-core 0 --conntrack-tcp-timeout-established 0 --conntrack-tcp-timeout-close-wait 0

await kubectl get node "$name"
(($1 > 1)) || kubectl label node "$name" node-role.kubernetes.io/control-plane=
# This kubelet does not measure its disk, and would turn away every pod that asks for some.
kubectl patch node "$name" --subresource status --patch '{"status": {"capacity": {"ephemeral-storage": "100Gi"}}}'
kubectl wait node "$name" --for condition=Ready --timeout 5m
kubectl --namespace kube-system rollout status deployment coredns --timeout 10m
touch "/lab/machines/$name/ready"
exec sleep infinity
