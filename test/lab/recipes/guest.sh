# shellcheck shell=bash
# The disk of the servers that the tests boot: Debian's kernel, busybox and guest/init.
overlay ../node/root
chroot root apt-get -qq -o APT::Sandbox::User=root --no-install-recommends install syslinux mtools dosfstools cpio kmod xz-utils
kernel=$(chroot root apt-cache depends linux-image-cloud-amd64 | sed -n 's/.*Depends: linux-image-//p')
unpack root/kernel "linux-image-$kernel"
install -D -t root/initrd files/init files/lease
chroot root bash -euo pipefail -s "$kernel" <<-'END'
	install -D /usr/bin/busybox /initrd/bin/busybox
	depmod -b /kernel/usr "$1"
	/usr/sbin/modprobe -d /kernel/usr -S "$1" --show-depends -a virtio_{pci,net,blk,scsi} ata_piix sr_mod isofs |
		awk '$1 == "insmod" && !seen[$2]++ {print $2}' |
		while read -r module; do
			xz -dc "$module" >"/initrd/$(basename "$module" .xz)"
			basename "$module" .xz >>/initrd/modules
		done
	(cd /initrd && find . | cpio --quiet -o -H newc | gzip -1) >/initrd.gz
	echo 'DEFAULT linux initrd=initrd.gz console=ttyS0 quiet mitigations=off no_timer_check' >/syslinux.cfg
	mkfs.vfat -C /disk.raw 20480
	mcopy -i /disk.raw "/kernel/boot/vmlinuz-$1" ::linux
	mcopy -i /disk.raw /initrd.gz /syslinux.cfg ::
	syslinux --install /disk.raw
END
cp root/disk.raw .
