package node

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackctl/stackctl/stack/spec"
)

// unprivileged runs scripts as the test's own user.
type unprivileged struct{}

func (unprivileged) Run(ctx context.Context, script string, _ io.Reader) (string, error) {
	output, err := exec.CommandContext(ctx, "sh", "-euc", script).Output()
	return string(output), err
}

func (unprivileged) Close() error { return nil }

// impostor starts a process that goes by a program's name.
func impostor(t *testing.T, name string) *exec.Cmd {
	link := filepath.Join(t.TempDir(), name)
	must(0, os.Symlink(must(exec.LookPath("sleep")), link))
	process := exec.CommandContext(t.Context(), link, "600")
	process.Args[0] = "sleep"
	must(0, process.Start())
	return process
}

func TestAResetEndsNovasGuestsAndNobodyElses(t *testing.T) {
	if _, err := os.Stat("/proc/self/comm"); err != nil {
		t.Skip("the script is for Linux")
	}
	root := t.TempDir()
	daemon, guest := impostor(t, "libvirtd"), impostor(t, "qemu-system-x86")
	stranger, successor := impostor(t, "qemu-system-x86"), impostor(t, "sshd")
	for path, content := range map[string]int{
		"run/libvirtd.pid": daemon.Process.Pid, "run/libvirt/qemu/instance-00000001.pid": guest.Process.Pid,
		"run/libvirt/qemu/theirs.pid": stranger.Process.Pid, "run/libvirt/qemu/instance-00000002.pid": successor.Process.Pid,
		"etc/libvirt/qemu/instance-00000001.xml": 0, "etc/libvirt/qemu/theirs.xml": 0, "etc/pki/qemu/server-key.pem": 0,
		"var/lib/nova/compute_id": 0, "var/lib/nova/instances/a/disk": 0, "srv/instances/disk": 0,
	} {
		path = filepath.Join(root, path)
		must(0, os.MkdirAll(filepath.Dir(path), 0o700))
		must(0, os.WriteFile(path, fmt.Append(nil, content), 0o600))
	}
	must(0, os.Symlink(root+"/srv", root+"/var/lib/libvirt"))
	m := bareFleet(oneNode, "").machines[0]
	afterKubeadm(m, "init", "ca", true)
	m.record[foundInUse] = "/etc/libvirt/qemu"

	for range 2 {
		must(0, m.endGuests(root).apply(t.Context(), &spec.Env{Notice: func(text string) { t.Error(text) }}, unprivileged{}))
	}

	for process, want := range map[*exec.Cmd]string{daemon: "killed", guest: "killed", stranger: "terminated", successor: "terminated"} {
		must(0, process.Process.Signal(syscall.SIGTERM))
		expectMentions(t, fmt.Sprint(process.Wait()), want)
	}
	var left []string
	must(0, fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			left = append(left, path)
		}
		return err
	}))
	want := []string{"etc/libvirt/qemu/theirs.xml", "run/libvirt/qemu/theirs.pid", "run/libvirtd.pid", "srv/instances/disk"}
	if diff := cmp.Diff(want, left); diff != "" {
		t.Error(diff)
	}
}

func TestWhatAResetDestroysIsListed(t *testing.T) {
	f := bareFleet(threeNodes, "== guests\n/etc/libvirt/qemu/instance-0000002a.xml\n== filled\n/var/lib/libvirt\n/var/lib/nova\n")
	afterKubeadm(f.machines[2], "join", "ca", true)
	f.machines[2].record[foundInUse] = "/var/lib/libvirt"
	want := []string{"node3: the guests instance-0000002a", "node3: everything in /var/lib/nova"}
	if diff := cmp.Diff(want, f.guestsLost()); diff != "" {
		t.Error(diff)
	}
	expectMentions(t, summaries(f.reset(false)(f.machines[2])), "end the guests")
	if got := strings.Join(f.machines[0].othersFolders(), " "); got != "/var/lib/libvirt /var/lib/nova" {
		t.Errorf("a new node would record %q as in use", got)
	}
}
