//go:build cloud

package operators

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/stackctl/stackctl/test/harness"
)

// program is a real process that runs for one pod at a time, because its ports are fixed.
type program struct {
	name string
	// port is open once the program has started.
	port    string
	dir     string
	log     *os.File
	running sync.Mutex
}

// newProgram must be called before the sandbox starts, so that it cleans up after the last pod has ended.
func newProgram(t *testing.T, name, port string) *program {
	p := &program{name: name, port: port, dir: t.TempDir()}
	var err error
	if p.log, err = os.Create(filepath.Join(p.dir, "log")); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		p.running.Lock()
		defer p.running.Unlock()
		if t.Failed() {
			lines := strings.Split(p.output(), "\n")
			t.Logf("the end of %s's log:\n%s", name, strings.Join(lines[max(0, len(lines)-20):], "\n"))
		}
		_ = p.log.Close()
	})
	return p
}

func (p *program) output() string {
	content, _ := os.ReadFile(p.log.Name())
	return string(content)
}

// command is asked to stop when the context ends, as a container is.
func (p *program) command(ctx context.Context, path string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, path, args...)
	command.Stdout, command.Stderr = p.log, p.log
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.WaitDelay = 10 * time.Second
	return command
}

// launcher makes a program's command for a pod.
type launcher func(*program, context.Context, *harness.Site, *corev1.Pod) (*exec.Cmd, error)

// run keeps the pod, and so its token, until the process has ended, as a real kubelet does.
func (p *program) run(ctx context.Context, site *harness.Site, pod *corev1.Pod, launch launcher) error {
	setFinalizers := func(list string) error {
		patch := fmt.Appendf(nil, `{"metadata": {"uid": %q, "finalizers": %s}}`, pod.UID, list)
		_, err := site.Client.Core.CoreV1().Pods(pod.Namespace).
			Patch(site.T.Context(), pod.Name, types.MergePatchType, patch, metav1.PatchOptions{})
		return err
	}
	if err := setFinalizers(`["test.stackctl/running"]`); err != nil {
		return err
	}
	command, err := launch(p, ctx, site, pod)
	if err == nil {
		err = command.Run()
	}
	return errors.Join(err, setFinalizers("null"))
}

// start waits for the previous pod's process to end, and returns when the new one listens.
func (p *program) start(ctx context.Context, site *harness.Site, pod *corev1.Pod, launch launcher) error {
	p.running.Lock()
	ended := make(chan error, 1)
	go func() {
		defer p.running.Unlock()
		ended <- p.run(ctx, site, pod, launch)
	}()
	for {
		select {
		case err := <-ended:
			_, _ = fmt.Fprintln(p.log, "ended before it listened:", err)
			return fmt.Errorf("%s ended before it listened: %v", p.name, err)
		case <-time.After(100 * time.Millisecond):
		}
		if conn, err := net.Dial("tcp", net.JoinHostPort("127.0.0.1", p.port)); err == nil {
			return conn.Close()
		}
	}
}
