package lab

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// Machine is the test host or a node.
type Machine struct {
	lab  *Lab
	Name string
}

// Host returns the test host, which stands beyond the nodes and has OpenStack's clients.
func (l *Lab) Host() Machine { return Machine{l, "host"} }

// Node returns a node by its number.
func (l *Lab) Node(number int) Machine { return Machine{l, "node" + strconv.Itoa(number)} }

// Command runs a program on the machine, as its root, with the cluster's kubeconfig.
func (m Machine) Command(ctx context.Context, program ...string) *exec.Cmd {
	args := []string{"--target", strconv.Itoa(m.lab.pid), "--all"}
	if m.Name != "host" {
		const enterNode = `exec nsenter --target "$(cat "/lab/machines/$0/pid")" ` +
			`--mount --uts --ipc --net --pid --cgroup "$@"`
		args = append(args, "sh", "-c", enterNode, m.Name)
	}
	cmd := exec.CommandContext(ctx, "nsenter", append(args, program...)...)
	cmd.Env = []string{
		strings.Replace(systemPath, "=", "=/lab/bin:/var/lib/openstack/bin:", 1), "HOME=/root", "LANG=C.UTF-8",
		"KUBECONFIG=/lab/machines/node1/super-admin.conf", "STACKCTL_CACHE=/lab/stackctl-cache",
	}
	cmd.WaitDelay = time.Second // a script may leave a process behind that holds its output
	return cmd
}

// Run runs a script that stops at its first failure, and returns what it printed. An error holds its error output too.
func (m Machine) Run(ctx context.Context, script string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := m.Command(ctx, "bash", "-euo", "pipefail", "-c", script)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return stdout.String(), fmt.Errorf("on %s: %s: %w\n%s%s", m.Name, script, err, &stdout, &stderr)
	}
	return strings.TrimSpace(stdout.String()), nil
}
