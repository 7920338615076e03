//go:build node

package node_test

import (
	"net/http"
	"testing"
)

func (s scenario) proposalIsRefusedOnTooSmallAMachine(t *testing.T) {
	s.refuses(t, "up --yes --kubeconfig missing", "there is no stackctl.yaml")
	s.refuses(t, "up --yes", "domain: 10.0.2.15.nip.io", "hypervisor: qemu", "of memory at least")
	s.run(t, "test ! -e stackctl.yaml")
}

// proposalIsSavedOnALargeMachine goes as far as the first download, which a proxy on the guest's loopback refuses.
func (s scenario) proposalIsSavedOnALargeMachine(t *testing.T) {
	large := startGuest(t, 2, size{"8", "32G", "200G"}, s.cable, false)
	large.run(t, "/lib/systemd/systemd-growfs /")
	large.install(t)
	large.deliverSources(t)
	large.environment = "HTTPS_PROXY=" + large.serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTeapot) }) + " "

	expectMentions(t, large.succeed(t, "plan"), "start containerd", "attach it as /dev/loop77", "nova")
	if _, stderr, err := large.stackctl(t, "up"); err == nil {
		t.Fatal("it went ahead without being asked to")
	} else {
		expectMentions(t, stderr, "--yes")
	}
	large.run(t, "test ! -e stackctl.yaml\ntest ! -e /var/lib/stackctl")

	_, stderr, _ := large.stackctl(t, "up --yes")
	expectMentions(t, stderr, "Saved stackctl.yaml", "containerd-2.3.4-linux-amd64.tar.gz", "teapot")
	expectMentions(t, large.run(t, "cat stackctl.yaml"), "domain: 10.0.2.15.nip.io", `name: "node2"`)
	expectMentions(t, large.succeed(t, "plan host"), "start containerd")
}
