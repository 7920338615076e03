package node

import (
	"fmt"

	"github.com/stackctl/stackctl/config"
)

const (
	loopDir  = "/var/lib/stackctl-ceph"
	loopFile = loopDir + "/osd.img"
)

// The kubelet requires this unit, so Ceph never starts without its disk.
const loopUnit = `[Unit]
Description=Loop device for Ceph
RequiresMountsFor=` + loopDir + `
Before=kubelet.service

[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/bin/sh -c 'losetup --associated ` + loopFile + ` | grep -q ^` + config.LoopDevice +
	`: || losetup ` + config.LoopDevice + ` ` + loopFile + `'

[Install]
WantedBy=multi-user.target
RequiredBy=kubelet.service
`

// loopGiB is the size of each node's loop file, or zero.
func loopGiB(cfg *config.Stack) int64 {
	if cfg.Storage.Ceph == nil {
		return 0
	}
	return int64(cfg.Storage.Ceph.LoopFileGiB)
}

func loopParts(m *machine) []part {
	size := loopGiB(m.cfg)
	return []part{{
		name: "loop", unwanted: size == 0, files: []file{unitFile("stackctl-ceph-loop", loopUnit)},
		summary: fmt.Sprintf("reserve %d GiB in %s and attach it as %s", size, loopFile, config.LoopDevice),
		version: fmt.Sprint(size), broken: m.loops[config.LoopDevice] != loopFile,
		// fallocate never shrinks a file. Restarting the unit would restart the kubelet too.
		activate: fmt.Sprintf(`(umask 077; mkdir -p %s; touch %s)
fallocate --length %dGiB %[2]s
systemctl enable --quiet stackctl-ceph-loop
systemctl daemon-reload
systemctl start stackctl-ceph-loop
[ -n "$(losetup --associated %[2]s)" ] || losetup %[4]s %[2]s
losetup --set-capacity %[4]s`, loopDir, loopFile, size, config.LoopDevice),
		deactivate: fmt.Sprintf(`%s
for device in $(losetup --noheadings --output NAME --associated %s); do losetup --detach "$device"; done
wipe %s`, stopUnit("stackctl-ceph-loop"), loopFile, loopDir),
	}}
}
