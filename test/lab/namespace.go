package lab

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"syscall"
)

// The lab's ids 0 to 65535 are these unprivileged ids of the machine.
const (
	firstID = 100000
	idCount = 65536
)

const systemPath = "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// confined runs a command as the root of a new user namespace, and as the first process of a new process namespace.
// When it ends, so do all its processes and mounts.
// It shares the machine's network unless the caller adds CLONE_NEWNET.
func confined(ctx context.Context, name string, args ...string) *exec.Cmd {
	ids := []syscall.SysProcIDMap{{ContainerID: 0, HostID: firstID, Size: idCount}}
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Env = []string{systemPath, "HOME=/tmp", "LANG=C.UTF-8"}
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS | syscall.CLONE_NEWPID |
			syscall.CLONE_NEWUTS | syscall.CLONE_NEWIPC | syscall.CLONE_NEWCGROUP,
		UidMappings:                ids,
		GidMappings:                ids,
		GidMappingsEnableSetgroups: true,
		Credential:                 &syscall.Credential{},
	}
	return cmd
}

// favour gives a machine's daemons the processor time of nine pods. Without cgroups the kernel shares it by session,
// and each container is one: a busy node would starve its own API server. process is a folder of /proc.
func favour(process string) error {
	err := os.WriteFile(process+"/autogroup", []byte("-10"), 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // this kernel shares by process
	}
	return err
}
