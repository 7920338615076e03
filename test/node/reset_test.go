//go:build node

package node_test

import (
	"testing"
)

// obstacles are a disk mounted at a folder that a reset removes, a link from another to someone's disk, and a pod with a Ceph volume.
// The guest has no Ceph: a tmpfs goes by an RBD device's name, and a process in a pod's slice keeps it busy.
// As that process ends, it notes whether the other pods still run.
const obstacles = `for folder in /opt/local-path-provisioner /srv; do mkdir -p $folder; mount -t tmpfs disk $folder; touch $folder/old; done
ln -s /srv /var/lib/rook
volume=/var/lib/kubelet/pods/a-b/volumes/kubernetes.io~csi/data/mount
systemctl stop kubelet
mkdir -p $volume
mount -t tmpfs /dev/rbd0 $volume
systemd-run --quiet --slice kubepods-besteffort-poda_b.slice --working-directory $volume \
	--property 'ExecStopPost=/bin/sh -c "pgrep -r R,S,D -x etcd >/run/others"' sleep infinity`

func (s scenario) resetUndoesTheBootstrap(t *testing.T) {
	s.run(t, obstacles)
	s.succeed(t, "down --reset-nodes --delete-data --yes"+configs)
	if s.run(t, "cat /run/others") == "" {
		t.Error("the pod with the volume did not end before the others")
	}
	if left := s.run(t, "find /opt/local-path-provisioner /srv -type f\numount /opt/local-path-provisioner /srv"); left != "/srv/old" {
		t.Errorf("the disks hold %q, want only the file behind the link", left)
	}
	s.expectBare(t)
	expectMentions(t, s.succeed(t, "plan"+configs), "create a Kubernetes 1.34.3 cluster")
}

func (g *guest) expectBare(t *testing.T) {
	t.Helper()
	left := g.run(t, `ls -d `+kubeconfig+` /etc/kubernetes /var/lib/etcd /var/lib/containerd /var/lib/stackctl* /usr/local/bin/* /opt/cni/bin/* \
	/etc/systemd/system/kubelet* /etc/systemd/system/containerd* /etc/systemd/system/stackctl* /etc/*/*stackctl.conf 2>/dev/null || true
losetup --list
grep stackctl /etc/hosts || true
ps -e -o comm | grep -E 'kube|etcd|containerd|coredns|pause' || true`)
	if left != "" {
		t.Errorf("left behind:\n%s", left)
	}
	g.run(t, `test -n "$(swapon --show)"`)
}
