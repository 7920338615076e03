//go:build node

package node_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/stackctl/stackctl/config"
)

// footprint lists the files that a bootstrap would add.
const footprint = "ls -A /etc/systemd/system /etc/sysctl.d /etc/modules-load.d /usr/local/bin /var/lib; cat /etc/hosts"

func (s scenario) refuses(t *testing.T, arguments string, mentions ...string) {
	t.Helper()
	before := s.run(t, footprint)
	stdout, stderr, err := s.stackctl(t, arguments)
	if err == nil {
		t.Fatal("it succeeded")
	}
	expectMentions(t, stdout+stderr, mentions...)
	if diff := cmp.Diff(before, s.run(t, footprint)); diff != "" {
		t.Errorf("it changed the machine:\n%s", diff)
	}
}

func expectMentions(t *testing.T, output string, mentions ...string) {
	t.Helper()
	for _, mention := range mentions {
		if !strings.Contains(output, mention) {
			t.Errorf("no mention of %q in:\n%s", mention, output)
		}
	}
}

func (s scenario) preflightReportsEverythingAtOnce(t *testing.T) {
	s.write(t, "config/later.yaml", "kubernetes: {podCIDR: 192.168.0.0/16}")
	s.run(t, "mkdir -p /var/lib/rancher/k3s /etc/ufw\necho ENABLED=yes >/etc/ufw/ufw.conf")
	s.refuses(t, "up --yes"+configs, "did not create", "ufw is on", "overlaps its route to 192.168.77.0/24")
	s.run(t, "rm -r /var/lib/rancher /etc/ufw")
	s.write(t, "config/later.yaml", "{}")
}

func (s scenario) planWorksOnTheBareNode(t *testing.T) {
	before := s.run(t, footprint)
	expectMentions(t, s.succeed(t, "plan"+configs), "start containerd", "turn swap off", "create a Kubernetes 1.34.3 cluster", "proof")
	if diff := cmp.Diff(before, s.run(t, footprint)); diff != "" {
		t.Errorf("plan changed the machine:\n%s", diff)
	}
}

func (s scenario) upRunsAPod(t *testing.T) {
	t.Log(s.succeed(t, "up --yes"+configs))
	s.awaitAnswer(t, 5*time.Minute)
	if runtime := s.awaitNode(t, s.name).Status.NodeInfo.ContainerRuntimeVersion; !strings.HasPrefix(runtime, "containerd://2.3.4") {
		t.Errorf("the node runs %s", runtime)
	}
	if modes := s.run(t, "stat -c %a "+kubeconfig+" /etc/containerd/config.toml"); modes != "600\n600" {
		t.Errorf("the files with credentials have modes %q", modes)
	}
	expectMentions(t, s.run(t, "journalctl --unit stackctl-images"), "pulled registry.k8s.io/pause", "pulled guest.test/answer:1")
}

func (s scenario) secondUpChangesNothing(t *testing.T) {
	const onHost = "stat -c '%n %y' /var/lib/stackctl/parts/*/stamp " + kubeconfig + "; systemctl show --property MainPID containerd kubelet"
	host, cluster := s.run(t, onHost), s.versions(t)
	s.succeed(t, "up"+configs)
	if diff := cmp.Diff(host, s.run(t, onHost)) + cmp.Diff(cluster, s.versions(t)); diff != "" {
		t.Error(diff)
	}
}

func (s scenario) statusTurnsGreenAfterAReboot(t *testing.T) {
	const bootID = "cat /proc/sys/kernel/random/boot_id"
	before := s.run(t, bootID)
	s.run(t, "systemd-run --quiet --on-active=1 systemctl reboot")
	_ = s.remote.Wait() // It reports how the connection ended.
	eventually(t, 10*time.Minute, func() error {
		s.connect(t)
		if now, err := s.remote.Run(t.Context(), bootID, nil); err != nil || strings.TrimSpace(now) == before {
			return fmt.Errorf("the guest has not rebooted (%v)", err)
		}
		return nil
	})
	// Until the kubelet reports, the cluster shows the pods as they were. So the pod has to answer first.
	s.awaitAnswer(t, 30*time.Minute)
	eventually(t, 10*time.Minute, func() error {
		_, _, err := s.stackctl(t, "status"+configs)
		return err
	})
	expectMentions(t, s.run(t, "losetup --list "+config.LoopDevice), "/var/lib/stackctl-ceph/osd.img")
	s.run(t, `since() { systemctl show --value --property ActiveEnterTimestampMonotonic "$1"; }
test "$(since stackctl-ceph-loop)" -gt 0
test "$(since stackctl-ceph-loop)" -lt "$(since kubelet)"
test -z "$(swapon --show)"
test "$(sysctl -n net.bridge.bridge-nf-call-iptables fs.aio-max-nr | xargs)" = "1 1048576"`)
}
