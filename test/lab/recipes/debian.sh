# shellcheck shell=bash
# What the recipes share. Each runs in its empty folder of the cache, as the lab's root.
set -euo pipefail
export DEBIAN_FRONTEND=noninteractive

# bootstrap PACKAGE... installs Debian into ./root.
bootstrap() {
	mmdebstrap --mode=root --variant=apt --dpkgopt=force-unsafe-io --skip=cleanup/apt/lists \
		--keyring=/usr/share/keyrings/debian-archive-keyring.gpg \
		--dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/man/*' \
		--dpkgopt='path-exclude=/usr/share/locale/*' --include="$*" trixie root http://deb.debian.org/debian
}

# equip DIR gives a root filesystem the devices and /proc that programs expect. They vanish with the recipe.
equip() {
	local device
	mount -t proc proc "$1/proc"
	mount -t tmpfs -o mode=755 tmpfs "$1/dev"
	for device in null zero random urandom; do
		touch "$1/dev/$device"
		mount --bind "/dev/$device" "$1/dev/$device"
	done
	ln -s /proc/self/fd "$1/dev/fd"
}

# overlay LOWER mounts that tree at ./root. What is written there lands in ./changes.
overlay() {
	mkdir changes work root
	mount -t overlay -o "userxattr,lowerdir=$1,upperdir=changes,workdir=work" overlay root
	equip root
}

# unpack DIR PACKAGE... extracts packages into DIR, without their dependencies and scripts. It needs ./root.
unpack() {
	local into=$1 deb
	shift
	mkdir -p "$into" root/tmp/debs
	chroot root sh -c 'cd /tmp/debs && apt-get -qq -o APT::Sandbox::User=root download "$@"' - "$@"
	for deb in root/tmp/debs/*.deb; do dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink -C "$into"; done
	rm -r root/tmp/debs
}

# pack DIR writes DIR as an image layer, with its digest.
pack() {
	tar -C "$1" --numeric-owner --exclude='./dev/*' --exclude='./proc/*' --exclude='./var/lib/apt/lists/*' -cf - . |
		tee layer.tar | openssl dgst -sha256 -r | cut -d' ' -f1 >layer.sha256
}
