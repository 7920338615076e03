//go:build node

package node_test

import (
	"testing"
)

// obstacles are a disk mounted at one of the folders that a reset removes, and a pod with a Ceph volume.
// The guest has no Ceph: a tmpfs goes by an RBD device's name, and a process in a pod's slice keeps it busy.
const obstacles = `mkdir -p /opt/local-path-provisioner
mount -t tmpfs disk /opt/local-path-provisioner
touch /opt/local-path-provisioner/old
volume=/var/lib/kubelet/pods/a-b/volumes/kubernetes.io~csi/data/mount
systemctl stop kubelet
mkdir -p $volume
mount -t tmpfs /dev/rbd0 $volume
systemd-run --quiet --slice kubepods-besteffort-poda_b.slice --working-directory $volume sleep infinity`

func (s scenario) resetUndoesTheBootstrap(t *testing.T) {
	s.run(t, obstacles)
	s.succeed(t, "down --reset-nodes --delete-data --yes"+configs)
	s.run(t, "test ! -e /opt/local-path-provisioner/old\numount /opt/local-path-provisioner\nrmdir /opt/local-path-provisioner")
	s.expectBare(t)
	expectMentions(t, s.succeed(t, "plan"+configs), "create a Kubernetes 1.34.3 cluster")
}

func (g *guest) expectBare(t *testing.T) {
	t.Helper()
	left := g.run(t, `ls -d `+kubeconfig+` /etc/kubernetes /var/lib/etcd /var/lib/containerd /var/lib/stackctl* /usr/local/bin/* /opt/cni/bin/* \
	/etc/systemd/system/kubelet* /etc/systemd/system/containerd* /etc/systemd/system/stackctl* /etc/*/*stackctl.conf 2>/dev/null || true
losetup --list
grep stackctl /etc/hosts || true
ps -e -o comm | grep -E 'kube|etcd|containerd|apache|pause' || true`)
	if left != "" {
		t.Errorf("left behind:\n%s", left)
	}
	g.run(t, `test -n "$(swapon --show)"`)
}
