# shellcheck shell=bash
# What the test host and the nodes share. Each runs in namespaces of its own, as the lab's unprivileged root.
set -euo pipefail

# shellcheck disable=SC2034
test_host=192.0.2.1

# enter ROOT LAB SCRIPT... makes ROOT this machine's filesystem, with the folder LAB at /lab, and runs the script there.
enter() {
	local root=$1 lab=$2 device hierarchy
	shift 2
	mount --rbind "$root" "$root"
	cd "$root"
	mkdir -p lab old
	mount --rbind "$lab" lab
	mount -t proc proc proc
	mount -t sysfs sysfs sys
	mount -t tmpfs -o mode=755 tmpfs run
	# The kubelet must see cgroups. They belong to the real root, so the lab can only read them.
	if [[ -e /sys/fs/cgroup/cgroup.controllers ]]; then
		mount -t cgroup2 cgroup2 sys/fs/cgroup
	else
		mount -t tmpfs -o mode=755 tmpfs sys/fs/cgroup
		cut -d: -f2 /proc/self/cgroup | grep "^[^=]\+$" | while read -r hierarchy; do
			mkdir "sys/fs/cgroup/$hierarchy"
			mount -t cgroup -o "$hierarchy" cgroup "sys/fs/cgroup/$hierarchy"
		done
	fi
	mount -t tmpfs -o mode=755 tmpfs dev
	mkdir dev/{pts,shm,net,mqueue}
	touch dev/{null,zero,full,random,urandom,tty,net/tun}
	for device in null zero full random urandom tty; do mount --bind /dev/$device dev/$device; done
	mount --bind lab/private/tun dev/net/tun
	mount -t devpts -o newinstance,ptmxmode=666,gid=5 devpts dev/pts
	mount -t tmpfs tmpfs dev/shm
	ln -s pts/ptmx /proc/self/fd dev/
	ln -s fd/0 dev/stdin
	ln -s fd/1 dev/stdout
	ln -s fd/2 dev/stderr
	pivot_root . old
	cd /
	umount --lazy /old
	mount --make-rshared /
	exec env PATH="/lab/bin:/var/lib/openstack/bin:$PATH" HOME=/root tini -- bash "$@"
}

# name_machine NAME ADDRESS
name_machine() {
	hostname "$1"
	printf '127.0.0.1 localhost\n%s %s\n' "$2" "$1" >/etc/hosts
	echo "nameserver $test_host" >/etc/resolv.conf
	ip link set lo up
}

# daemon PROGRAM... keeps a program running, with a log under /lab/log.
daemon() {
	while true; do
		"$@" >>"/lab/log/$(hostname)-${1##*/}.log" 2>&1 || true
		sleep 2
	done &
}

# await COMMAND... repeats a command for up to five minutes.
await() {
	local deadline=$((SECONDS + 300))
	until "$@" >/dev/null 2>&1; do
		((SECONDS < deadline)) || "$@" || exit
		sleep 0.5
	done
}
