package controlplane

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
)

const failureLines = 3

type process struct {
	name, log string
	command   *exec.Cmd
	exited    chan struct{}
}

// run starts a program in the control plane's directory, with its output in a log there.
func (c *ControlPlane) run(name string, flags ...string) (*process, error) {
	p := &process{name: name, log: c.path(name + ".log"), exited: make(chan struct{})}
	log, err := os.OpenFile(p.log, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()

	p.command = exec.Command(c.options.Programs[name], flags...)
	p.command.Args[0] = name
	p.command.Dir = c.options.Dir
	// Nothing is inherited, a proxy least of all. Rarer garbage collection trades memory for CPU time.
	p.command.Env = []string{"GOGC=300", "GOMEMLIMIT=2500MiB"}
	p.command.Stdout, p.command.Stderr = log, log
	p.command.SysProcAttr = childAttributes()

	started := make(chan error)
	go func() {
		defer close(p.exited)
		// The parent-death signal follows the thread that started the child.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := p.command.Start()
		started <- err
		if err == nil {
			_ = p.command.Wait()
		}
	}()
	if err := <-started; err != nil {
		return nil, fmt.Errorf("start %s: %w", name, err)
	}
	return p, nil
}

// kill skips the graceful shutdown, which waits for watches and saves nothing of value.
func (p *process) kill() {
	if p != nil {
		_ = p.command.Process.Kill()
		<-p.exited
	}
}

// failure is nil while the process runs.
func (p *process) failure() error {
	select {
	case <-p.exited:
		return fmt.Errorf("%s ended (%s): %s", p.name, p.command.ProcessState, LastLines(p.log))
	default:
		return nil
	}
}

// LastLines returns the end of a log, for an error message.
func LastLines(path string) string {
	content, err := os.ReadFile(path)
	if err != nil {
		return err.Error()
	}
	lines := strings.Split(strings.TrimSpace(string(content)), "\n")
	return strings.Join(lines[max(0, len(lines)-failureLines):], "\n")
}
