# shellcheck shell=bash disable=SC2154
# The parts of build.sh that turn root filesystems into disks and image layers.

# system is the guest's root disk, with its kernel and the key that opens it.
system() {
	cp -al "$cache/machine/root" root
	put() { mkdir -p "root$(dirname "$1")" && rm -f "root$1" && cat >"root$1"; }
	cp root/boot/vmlinuz-* vmlinuz
	cp root/boot/initrd.img-* initrd
	ssh-keygen -q -t ed25519 -N '' -C guest -f key
	cp root/etc/ssh/ssh_host_ed25519_key.pub host_key.pub
	chroot root useradd -m -s /bin/sh -p '*' operator1
	put /root/.ssh/authorized_keys <key.pub
	put /home/operator1/.ssh/authorized_keys <key.pub
	put /etc/sudoers.d/operator1 <<<'operator1 ALL=(ALL) NOPASSWD: ALL'
	rm root/etc/hostname # The kernel's command line names each guest.
	put /etc/hosts <<<'127.0.0.1 localhost'
	put /etc/resolv.conf <<<'nameserver 10.0.2.15'
	put /etc/apt/sources.list <<<'deb [trusted=yes] file:/payload/apt ./'
	put /etc/initramfs-tools/update-initramfs.conf <<<'update_initramfs=no'
	mkdir root/payload
	dd if=/dev/urandom of=root/swapfile bs=1M count=8 status=none # Zeros would become holes.
	chmod 600 root/swapfile
	mkswap -q root/swapfile
	put /etc/fstab <<-END
		/dev/vda / ext4 defaults 0 0
		/dev/vdb /payload ext4 ro 0 0
		/swapfile none swap sw 0 0
	END
	put /etc/systemd/network/eth0.network <<-END
		[Match]
		Name=eth0
		[Network]
		Address=10.0.2.15/24
		Gateway=10.0.2.2
	END
	# Emulated processors are scarce and memory is not.
	put /etc/systemd/system.conf.d/guest.conf <<<$'[Manager]\nDefaultEnvironment=GOGC=400\nDefaultTimeoutStartSec=600\nDefaultDeviceTimeoutSec=600'
	put /etc/systemd/system/registry.service <<-END
		[Unit]
		RequiresMountsFor=/payload
		[Service]
		ExecStart=/payload/bin/standin registry /payload/layers 127.0.0.1:5050
		[Install]
		WantedBy=multi-user.target
	END
	systemctl --quiet --root root enable systemd-networkd registry
	systemctl --quiet --root root mask apt-daily.timer apt-daily-upgrade.timer e2scrub_reap.service systemd-networkd-wait-online
	mkfs.ext4 -q -d root disk.raw 40G
	rm -rf root
}

# layers holds the layers that do not come from this project's code. The table "images" stacks them.
layers() {
	local from=$cache/network/root name
	# borrow DIR FILE... copies files of that root, with the libraries they load.
	borrow() {
		local dir=$1
		shift
		mkdir -p "$dir"
		{ printf '%s\n' "$@"; chroot "$from" ldd "$@" | grep -o '/[^ :]*'; } | sort -u |
			chroot "$from" tar -chf - --hard-dereference -T - 2>/dev/null | tar -xf - -C "$dir"
	}
	borrow libc /lib/x86_64-linux-gnu/lib{resolv.so.2,pthread.so.0,dl.so.2}
	mkdir -m 1777 libc/tmp
	borrow kube-proxy /usr/sbin/{xtables-nft-multi,conntrack,nft} /lib/x86_64-linux-gnu/libm.so.6
	tar -C "$from" -cf - usr/lib/x86_64-linux-gnu/xtables | tar -xf - -C kube-proxy
	for name in ip{,6}tables{,-save,-restore}; do ln -s xtables-nft-multi "kube-proxy/usr/sbin/$name"; done
	borrow ip /usr/bin/ip
	for name in kube-{apiserver,controller-manager,scheduler,proxy}; do install -D "$tools/$name" "$name/usr/local/bin/$name"; done
	for name in */; do tar -C "$name" -cf "${name%/}.tar" . && rm -rf "$name"; done
	sha256sum ./*.tar >digests
}

# payload is the read-only disk: the registry's layers, an apt repository and the node's programs.
payload() {
	local name runtime=$cache/machine/runtime
	mkdir -p root/{bin,files}
	cp -al "$cache/layers" root/layers
	cp -al "$cache/machine/apt" root/apt
	cp --remove-destination "$cache/layers/digests" "$here/images" root/layers/
	for name in etcd kube-vip pause standin; do install -D "$cache/programs/$name" "$name/usr/local/bin/$name"; done
	install -D "$cache/coredns/env/bin/coredns" coredns/coredns
	cp "$here/Corefile" coredns/
	for name in etcd kube-vip pause standin coredns; do
		tar -C "$name" -cf "$name.tar" . && sha256sum "./$name.tar" >>root/layers/digests && mv "$name.tar" root/layers/
		rm -rf "$name"
	done

	cp "$cache/programs/standin" root/bin/
	cp "$cache/programs/standin" crictl
	tar -czf root/files/crictl.tar.gz crictl
	tar -C "$cache/containerd" -cf - bin | gzip -1 >root/files/containerd.tar.gz
	tar -C "$runtime/usr/lib/cni" -cf - ./{bridge,host-local,loopback} | gzip -1 >root/files/cni-plugins.tgz
	cp "$runtime/usr/sbin/runc" "$tools"/{kubeadm,kubectl,kubelet} root/files/
	(cd root/files && sha256sum -- *) >files.sha256
	mkfs.ext4 -q -O ^has_journal -d root disk.raw 3G
	rm -rf root crictl
}
