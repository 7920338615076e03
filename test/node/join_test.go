//go:build node

package node_test

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// addSecondNode lists a fresh guest in the config. It is reached as a user who needs sudo.
func (s scenario) addSecondNode(t *testing.T, role string) *guest {
	second := startGuest(t, 2, size{"2", "3G", "40G"}, s.cable, false)
	s.write(t, "config/key", readFile(t, s.ssh.KeyFile))
	s.write(t, "config/nodes.yaml", firstNode+fmt.Sprintf(
		"  - {name: node2, address: %s, roles: [%s], ssh: {user: operator1, keyFile: key, hostKey: %q}}\n", second.address, role, s.ssh.HostKey))
	second.run(t, "date --set @"+s.run(t, "date +%s")) // The first guest's clock has fallen behind.
	return second
}

func (s scenario) secondGuestJoinsOverSSH(t *testing.T) {
	second := s.addSecondNode(t, "compute")
	defer s.write(t, "config/nodes.yaml", firstNode)

	// As a fresh machine's own updates do, something holds apt's lock at first.
	second.run(t, `systemd-run --quiet perl -e 'open(F, ">", "/var/lib/apt/lists/lock") && fcntl(F, 6, $lock = pack("sx30", 1)) or die; sleep 20'`)
	s.succeed(t, "up --yes"+configs)
	labels := s.awaitNode(t, second.name).Labels
	if labels["openstack-compute-node"] != "enabled" || labels["openstack-control-plane"] != "" {
		t.Errorf("the compute has the labels %v", labels)
	}
	s.succeed(t, "plan --exit-code"+configs)

	second.run(t, "systemctl stop kubelet ssh") // It leaves as a failed machine would.
	stdout, _, err := s.stackctl(t, "status"+configs)
	if expectMentions(t, stdout, "node node2: ssh to", "proof"); err == nil {
		t.Error("status passes with a node that cannot be reached")
	}
	must(t, s.cluster(t).CoreV1().Nodes().Delete(t.Context(), second.name, metav1.DeleteOptions{}))
}

// controllersShareAnAddress builds a cluster anew, behind the stand-in for kube-vip. Its first init is killed half-way.
func (s scenario) controllersShareAnAddress(t *testing.T) {
	const vip = "192.168.77.100"
	second := s.addSecondNode(t, "controller")
	defer s.write(t, "config/nodes.yaml", firstNode)
	s.write(t, "config/later.yaml", "kubernetes: {vip: "+vip+"}\nstages: {proof: {enabled: false}}")

	const identity = "sha256sum /etc/kubernetes/pki/ca.crt; stat -c '%i %w' /var/lib/etcd/member"
	s.run(t, "systemd-run --quiet sh -c 'until [ -d /var/lib/etcd/member/wal ]; do sleep 1; done; pkill -KILL -x kubeadm'")
	_, stderr, _ := s.stackctl(t, "up --yes"+configs)
	expectMentions(t, stderr, "the next up carries on from here")
	before := s.run(t, identity)
	_, stderr, err := s.stackctl(t, "up --yes"+configs)
	must(t, err)
	expectMentions(t, stderr, "resume the unfinished kubeadm init")
	if after := s.run(t, identity); after != before {
		t.Errorf("the authority or etcd's data was replaced:\n%s\n%s", before, after)
	}

	expectMentions(t, s.run(t, "cat "+kubeconfig), "https://"+vip+":6443")
	for _, g := range []*guest{s.guest, second} {
		if labels := s.awaitNode(t, g.name).Labels; labels["openstack-control-plane"] != "enabled" {
			t.Errorf("%s has the labels %v", g.name, labels)
		}
		if strings.Contains(g.run(t, "cat /etc/kubernetes/manifests/kube-vip.yaml"), "super-admin") {
			t.Errorf("kube-vip on %s still bypasses RBAC", g.name)
		}
	}
	// Both API servers read one etcd.
	second.run(t, "kubectl --kubeconfig /etc/kubernetes/admin.conf --server https://"+second.address+":6443 get --raw /api/v1/namespaces/stackctl")
	s.succeed(t, "plan --exit-code"+configs)

	s.succeed(t, "down --reset-nodes --delete-data --yes"+configs)
	for _, g := range []*guest{s.guest, second} {
		g.expectBare(t)
		if addresses := g.run(t, "ip -4 address"); strings.Contains(addresses, vip) {
			t.Errorf("%s keeps the address:\n%s", g.name, addresses)
		}
	}
}
