# Ends the pods that have an RBD volume mounted, and lets go of the volumes. Ceph's own pods keep running.
systemctl stop kubelet

# mounted PATTERN lists where the kubelet has mounted the devices with those numbers.
mounted() { grep "^/dev/rbd$1 /var/lib/kubelet/" /proc/mounts | cut -d ' ' -f 2; }
for pod in $(mounted '[0-9]*' | sed -n 's|^/var/lib/kubelet/pods/\([^/]*\)/.*|\1|p' | tr - _ | sort -u); do
	systemctl kill --signal=KILL "kubepods*-pod$pod.slice" || true
	systemctl stop "kubepods*-pod$pod.slice"
done

control=/sys/bus/rbd/remove_single_major
[ -e $control ] || control=/sys/bus/rbd/remove
for number in $(sed -n 's|^/dev/rbd\([0-9]*\) /var/lib/kubelet/.*|\1|p' /proc/mounts | sort -u); do
	# One unmount may take its copies with it, so the list is read anew each time.
	while target=$(mounted "$number" | tail -n 1) && [ -n "$target" ]; do umount "$target"; done
	[ ! -e /sys/bus/rbd/devices/"$number" ] || echo "$number force" >$control
done
