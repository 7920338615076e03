// Package lab runs real Kubernetes nodes at native speed in a user namespace, with images made from Debian's packages.
// The lab's root is an unprivileged id, and it has no link to the outside. docs/lab.md describes it.
package lab

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

//go:embed boot
var boot embed.FS

// Options say where a lab and what it is made from are kept.
type Options struct {
	// Cache holds the images. Dir holds a running lab, whose machines see it at /lab.
	// Both must be in reach of an unprivileged user.
	Cache, Dir string
	// Project is the checkout.
	Project  string
	Progress io.Writer
}

// programs is where "make lab-programs" puts stackctl, Kubernetes, the operators and the stand-ins.
func (o Options) programs() string { return filepath.Join(o.Project, ".tools", "lab") }

// Default returns the options for a checkout. LAB_HOME moves the cache and the lab.
func Default(project string) (Options, error) {
	home := cmp.Or(os.Getenv("LAB_HOME"), "/var/tmp/stackctl-lab")
	o := Options{
		Cache: filepath.Join(home, "cache"), Dir: filepath.Join(home, "running"),
		Project: project, Progress: os.Stderr,
	}
	if os.Geteuid() != 0 {
		return o, errors.New("the lab needs root, to give its user namespace a range of unprivileged ids")
	}
	return o, nil
}

// Lab is a test host and its nodes.
type Lab struct {
	Options
	// pid is the first process of the lab.
	pid int
}

// Start builds what the cache lacks, and starts a test host and one node.
// Unless detached, the lab ends with the calling process.
func Start(ctx context.Context, o Options, detached bool) (*Lab, error) {
	if _, err := Attach(o); err == nil {
		return nil, fmt.Errorf("a lab is running in %s: make lab-stop ends it", o.Dir)
	}
	l := &Lab{Options: o}
	if err := l.prepare(ctx); err != nil {
		return nil, err
	}
	if err := l.startHost(detached); err != nil {
		return nil, err
	}
	if err := errors.Join(l.AddNode(ctx, 1), l.awaitHost(ctx)); err != nil {
		return nil, errors.Join(err, l.Stop())
	}
	return l, nil
}

// Attach finds a running lab.
func Attach(o Options) (*Lab, error) {
	text, err := os.ReadFile(filepath.Join(o.Dir, "pid"))
	if err != nil {
		return nil, fmt.Errorf("no lab is running in %s: %w", o.Dir, err)
	}
	pid, err := strconv.Atoi(string(text))
	if err != nil {
		return nil, err
	}
	l := &Lab{Options: o, pid: pid}
	if !l.running() {
		return nil, fmt.Errorf("the lab in %s has ended", o.Dir)
	}
	return l, nil
}

// running tells the lab's first process from one that was given its number later.
func (l *Lab) running() bool {
	inside, err := os.Stat(fmt.Sprintf("/proc/%d/root/lab", l.pid))
	if err != nil {
		return false
	}
	outside, err := os.Stat(l.Dir)
	return err == nil && os.SameFile(inside, outside)
}

func (l *Lab) prepare(ctx context.Context) error {
	if err := emptyFolder(l.Dir); err != nil {
		return err
	}
	// The machine's own /dev/net/tun may be closed to the lab's root, and is not ours to open up.
	tun := filepath.Join(l.Dir, "private", "tun")
	if err := emptyFolder(filepath.Dir(tun)); err != nil {
		return err
	}
	const tunMajor, tunMinor = 10, 200
	err := errors.Join(os.Chmod(filepath.Dir(tun), 0o700),
		unix.Mknod(tun, unix.S_IFCHR, int(unix.Mkdev(tunMajor, tunMinor))), os.Chmod(tun, 0o666))
	if err != nil {
		return err
	}
	scripts, err := fs.Sub(boot, "boot")
	if err != nil {
		return err
	}
	return errors.Join(l.Copy("boot", scripts), l.Refresh(ctx), l.install("standin", "kubeadm", "kubectl", "kubelet",
		"kube-proxy", "kube-apiserver", "kube-controller-manager", "kube-scheduler"))
}

func (l *Lab) install(programs ...string) error {
	return copyPrograms(l.programs(), filepath.Join(l.Dir, "bin"), programs...)
}

// Refresh brings in the latest stackctl, configs and images. Nodes keep the images that they have pulled.
func (l *Lab) Refresh(ctx context.Context) error {
	if err := l.buildParts(ctx); err != nil {
		return err
	}
	return errors.Join(l.publishImages(), l.publishSite(), l.install("stackctl"))
}

func (l *Lab) startHost(detached bool) error {
	log, err := os.Create(filepath.Join(l.Dir, "host.log"))
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	// A detached lab outlives every context.
	cmd := confined(context.Background(), "bash", "boot/init.sh", l.Cache)
	cmd.Dir, cmd.Stdout, cmd.Stderr = l.Dir, log, log
	cmd.SysProcAttr.Cloneflags |= syscall.CLONE_NEWNET
	cmd.SysProcAttr.Setsid = true
	if !detached {
		// The lab lasts while this pipe is open, so it ends even if its caller is killed.
		if _, err := cmd.StdinPipe(); err != nil {
			return err
		}
		cmd.Env = append(cmd.Env, "LAB_ATTACHED=1")
	}
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("start the lab: %w", err)
	}
	l.pid = cmd.Process.Pid
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for !l.exists("machines/host/wired") {
		select {
		case err := <-ended:
			return fmt.Errorf("the lab ended as it started (%w):\n%s", err, l.tail("host.log"))
		case <-time.After(100 * time.Millisecond):
		}
	}
	return errors.Join(favour(fmt.Sprintf("/proc/%d", l.pid)), l.Write("pid", strconv.Itoa(l.pid)))
}

func (l *Lab) awaitHost(ctx context.Context) error {
	if _, err := l.Host().Run(ctx, "source /lab/boot/machine.sh; await test -e /lab/machines/host/ready"); err != nil {
		return fmt.Errorf("the test host did not start: %w\n%s", err, l.tail("host.log"))
	}
	return nil
}

// AddNode starts node number 1, 2 or 3, and returns when it is ready. The first is the controller.
func (l *Lab) AddNode(ctx context.Context, number int) error {
	script := fmt.Sprintf("bash /lab/boot/add-node.sh %d >&2; cat /lab/machines/node%[1]d/pid", number)
	pid, err := l.Host().Run(ctx, script)
	if err != nil {
		return err
	}
	return favour(fmt.Sprintf("/proc/%d/root/proc/%s", l.pid, pid))
}

// Stop ends the lab's first process, and with it every process, mount and link, and removes the lab's folder.
func (l *Lab) Stop() error {
	if l.running() {
		process, err := unix.PidfdOpen(l.pid, 0)
		if err != nil {
			return err
		}
		defer func() { _ = unix.Close(process) }()
		if err := unix.PidfdSendSignal(process, unix.SIGKILL, nil, 0); err != nil {
			return err
		}
		// The first process of a namespace ends last.
		for ended := 0; ended <= 0; {
			ended, _ = unix.Poll([]unix.PollFd{{Fd: int32(process), Events: unix.POLLIN}}, -1)
		}
	}
	return os.RemoveAll(l.Dir)
}

func (l *Lab) exists(name string) bool {
	_, err := os.Stat(filepath.Join(l.Dir, name))
	return err == nil
}

func (l *Lab) tail(name string) string {
	text, _ := os.ReadFile(filepath.Join(l.Dir, name))
	lines := strings.Split(string(text), "\n")
	return strings.Join(lines[max(0, len(lines)-20):], "\n")
}
