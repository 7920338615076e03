# Ends the pods that have an RBD volume mounted, and lets go of the volumes. Ceph's own pods keep running.
systemctl stop kubelet

mounted() { grep '^/dev/rbd[^ ]* /var/lib/kubelet/' /proc/mounts | cut -d ' ' -f 2; }
for pod in $(mounted | sed -n 's|^/var/lib/kubelet/pods/\([^/]*\)/.*|\1|p' | tr - _ | sort -u); do
	systemctl kill --signal=KILL "kubepods*-pod$pod.slice" || true
	systemctl stop "kubepods*-pod$pod.slice"
done

devices=$(sed -n 's|^/dev/rbd\([0-9]*\) /var/lib/kubelet/.*|\1|p' /proc/mounts | sort -u)
mounted | sort -r | xargs --no-run-if-empty umount
for number in $devices; do
	control=/sys/bus/rbd/remove_single_major
	[ -e $control ] || control=/sys/bus/rbd/remove
	[ ! -e /sys/bus/rbd/devices/"$number" ] || echo "$number force" >$control
done
