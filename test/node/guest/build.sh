#!/usr/bin/env bash
# Builds the disks of the throw-away guest: build.sh CACHE TOOLS
#
# A part is kept under CACHE and built again only when its recipe changes.
# TOOLS holds the Kubernetes programs. Needs root, for mmdebstrap.
set -euo pipefail

cache=$(realpath -m "$1")
tools=$(realpath "$2")
here=$(dirname "$(realpath "$0")")

# cached PART [INPUT...] runs the function PART in an empty CACHE/PART.
cached() {
	local part=$1 key
	shift
	key=$({ declare -f "$part" debian; cat /dev/null "$@"; } | sha256sum)
	[[ -f $cache/$part.key && $(<"$cache/$part.key") == "$key" ]] && return
	echo "building $part" >&2
	rm -rf "${cache:?}/$part" "$cache/$part.key"
	mkdir -p "$cache/$part"
	(cd "$cache/$part" && "$part")
	echo "$key" >"$cache/$part.key"
}

# mmdebstrap mounts /proc, /sys and /dev in the new root, which the host must not see.
debian() {
	unshare --mount mmdebstrap --quiet --variant=apt --dpkgopt=force-unsafe-io \
		--dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/man/*' \
		--dpkgopt='path-exclude=/usr/share/locale/*' "$@" bookworm root http://deb.debian.org/debian
}

# machine is Debian with no container runtime, and the packages that a node may ask for.
machine() {
	mkdir apt runtime
	# shellcheck disable=SC2016 # mmdebstrap expands $1 in its hooks.
	debian --include=systemd-sysv,udev,dbus,kmod,procps,iproute2,sudo,openssh-server,ca-certificates,zstd,linux-image-cloud-amd64 \
		--customize-hook='chroot "$1" apt-get -qq clean' \
		--customize-hook='chroot "$1" apt-get -qq --download-only --no-install-recommends install conntrack ethtool iptables socat lvm2' \
		--customize-hook='mv "$1"/var/cache/apt/archives/*.deb apt/' \
		--customize-hook='chroot "$1" sh -c "cd /tmp && apt-get -qq download runc containernetworking-plugins"' \
		--customize-hook='for deb in "$1"/tmp/*.deb; do dpkg-deb -x "$deb" runtime; done'
	(cd apt && dpkg-scanpackages . >Packages)
}

# network holds the programs and libraries that the images borrow.
network() {
	debian --include=iptables,nftables,conntrack,iproute2
}

# containerd is the version that stackctl installs.
containerd() {
	CGO_ENABLED=0 GOBIN=$PWD/bin go install -trimpath -ldflags='-s -w' \
		github.com/containerd/containerd/v2/cmd/{containerd,containerd-shim-runc-v2,ctr}@v2.3.4
}

coredns() {
	micromamba create --quiet -y -p "$PWD/env" -c conda-forge coredns=1.8.4
}

# shellcheck source=test/node/guest/disks.sh
source "$here/disks.sh"

cached machine
cached network
cached containerd
cached coredns
cached system "$cache/machine.key"
cached layers "$cache/network.key" "$tools/kubeadm"
go build -C "$here" -trimpath -buildvcs=false -ldflags='-s -w' -o "$cache/programs/" ../../standin/... ./etcd ./kube-vip
cached payload "$cache"/{machine,containerd,coredns,layers}.key "$cache"/programs/* "$here"/{Corefile,images}
