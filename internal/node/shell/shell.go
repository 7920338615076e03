// Package shell runs scripts as root, on this machine or over SSH.
package shell

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// Shell is a connection to one machine.
type Shell interface {
	// Run gives script to "sh -eu" and returns its output. A script shows in the process
	// list, so secrets go in stdin, which may be nil.
	Run(ctx context.Context, script string, stdin io.Reader) (string, error)
	Close() error
}

// Local is this machine.
type Local struct{}

// Run implements Shell.
func (Local) Run(ctx context.Context, script string, stdin io.Reader) (string, error) {
	words := commandLine(script, os.Geteuid() == 0)
	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(ctx, words[0], words[1:]...)
	command.Stdin, command.Stdout, command.Stderr = stdin, &stdout, &stderr
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.WaitDelay = 2 * time.Second
	if err := command.Run(); err != nil {
		return "", failure(ctx, err, &stderr)
	}
	return stdout.String(), nil
}

// Close implements Shell.
func (Local) Close() error { return nil }

// commandLine gives a script the same surroundings whoever logs in, and however.
func commandLine(script string, root bool) []string {
	words := []string{
		"env", "-i", "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", "HOME=/root", "LC_ALL=C",
		"sh", "-euc", "umask 022\n" + script,
	}
	if root {
		return words
	}
	return append([]string{"sudo", "-n"}, words...)
}

// failure keeps the end of what the script said, where the cause is.
func failure(ctx context.Context, err error, stderr *bytes.Buffer) error {
	const keptLines = 20
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	said := strings.TrimSpace(stderr.String())
	if said == "" {
		return err
	}
	lines := strings.Split(said, "\n")
	return fmt.Errorf("%w: %s", err, strings.Join(lines[max(0, len(lines)-keptLines):], "\n"))
}
