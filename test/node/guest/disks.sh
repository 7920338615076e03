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
		ExecStart=/payload/bin/registry /payload/layers
		[Install]
		WantedBy=multi-user.target
	END
	systemctl --quiet --root root enable systemd-networkd registry
	systemctl --quiet --root root mask apt-daily.timer apt-daily-upgrade.timer e2scrub_reap.service systemd-networkd-wait-online
	mkfs.ext4 -q -d root disk.raw 40G
	rm -rf root
}

# layers holds one tar file for each image, and libc.tar, which the small ones share.
layers() {
	local from=$cache/openstack/root name
	# borrow DIR FILE... copies files of the OpenStack root, with the libraries they load.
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

	cp -al "$from" root
	mkdir -p root/{etc/keystone,var/log/keystone,var/www/cgi-bin/keystone,var/lib/apache2/oidc}
	chroot root install -d -o mysql /run/mysqld
	chroot root chown 42424:42424 /etc/keystone /var/log/keystone /var/www/cgi-bin/keystone /var/lib/apache2/oidc
	# The charts start Glance and Placement by the entry points of a newer OpenStack than Debian's.
	local python=root/usr/lib/python3/dist-packages
	mkdir -p $python/{glance,placement}/wsgi root/var/lib/openstack/etc/glance/metadefs root/var/lib/glance root/etc/{glance,placement}
	mv $python/placement/wsgi.py $python/placement/wsgi/__init__.py
	echo 'from placement.wsgi import init_application; application = init_application()' >$python/placement/wsgi/api.py
	cat >$python/glance/wsgi/api.py <<-END
		import functools, glance.api, glance.common.wsgi_app as wsgi
		def stack(loader, _, **flavors):
		  *filters, last = flavors[wsgi.CONF.paste_deploy.flavor].split()
		  return functools.reduce(lambda inner, name: loader.get_filter(name)(inner), filters[::-1], loader.get_app(last))
		glance.api.pipeline_factory = stack
		application = wsgi.init_app()
	END
	printf '#!/usr/bin/python3\nfrom glance.cmd.manage import main\nmain()\n' | install /dev/stdin root/usr/local/bin/glance-manage
	printf '#!/bin/sh\nexec uwsgi-core --plugin python3 "$@"\n' | install /dev/stdin root/usr/local/bin/uwsgi
	chroot root useradd -o -u 42424 -g 42424 glance
	rm -rf root/var/lib/mysql/*
	chroot root mariadb-install-db --user=mysql --innodb-log-file-size=4M --skip-test-db >/dev/null
	# Unpacking is slow under emulation, so what the services never open stays out.
	rm -rf root/usr/lib/python3/dist-packages/{keystone,glance,placement,taskflow,oslo_*,openstack*,*client,osc_lib}/tests root/usr/share/{perl,perl5,fonts,javascript} \
		root/usr/bin/{aria_*,myisam*,mariadb-{admin,binlog,check,conv,dump,import,show,slap,tzinfo-to-sql},innochecksum} root/var/cache/debconf
	rm -rf $python/{botocore/data,sphinx} root/usr/{include,lib/udev,lib/gcc} root/usr/lib/x86_64-linux-gnu/{*.a,perl,lib{x265,SvtAv1Enc,aom,rav1e}.*}
	tar -C root --numeric-owner -cf openstack.tar .
	rm -rf root
	sha256sum ./*.tar >digests
}

# payload is the read-only disk: the registry's layers, an apt repository and the node's programs.
payload() {
	local name runtime=$cache/machine/runtime
	mkdir -p root/{bin,files}
	cp -al "$cache/layers" root/layers
	cp -al "$cache/machine/apt" root/apt
	install -D "$cache/programs/etcd" etcd/usr/local/bin/etcd
	for name in pause kubernetes-entrypoint coredns; do install -D "$cache/programs/standin" "$name/usr/local/bin/$name"; done
	install "$cache/coredns/env/bin/coredns" coredns/coredns
	cp "$here/Corefile" coredns/
	cp --remove-destination "$cache/layers/digests" root/layers/
	install -D "$cache/programs/kube-vip" kube-vip/usr/local/bin/kube-vip
	tar -C kube-vip -xf "$cache/layers/ip.tar"
	for name in etcd pause kubernetes-entrypoint coredns kube-vip; do
		tar -C "$name" -cf "$name.tar" . && sha256sum "./$name.tar" >>root/layers/digests && mv "$name.tar" root/layers/
		rm -rf "$name"
	done

	cp "$cache/programs/standin" root/bin/registry
	cp "$cache/programs/standin" crictl
	tar -czf root/files/crictl.tar.gz crictl
	tar -C "$cache/containerd" -cf - bin | gzip -1 >root/files/containerd.tar.gz
	tar -C "$runtime/usr/lib/cni" -cf - ./{bridge,host-local,loopback} | gzip -1 >root/files/cni-plugins.tgz
	cp "$runtime/usr/sbin/runc" "$tools"/{kubeadm,kubectl,kubelet} root/files/
	(cd root/files && sha256sum -- *) >files.sha256
	mkfs.ext4 -q -O ^has_journal -d root disk.raw 3G
	rm -rf root crictl
}
