package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/stackctl/stackctl/internal/sandbox/controlplane"
)

const (
	pollEvery = 25 * time.Millisecond
	// stopTimeout is how long a sandbox gets to stop before it is killed.
	stopTimeout = 20 * time.Second
	exitTimeout = 500 * time.Millisecond
)

// ErrNotRunning is StopDir's error for a directory in which no sandbox runs.
var ErrNotRunning = errors.New("no sandbox is running")

// Serve runs a sandbox until the context ends or StopDir stops it.
func Serve(ctx context.Context, options Options) error {
	ctx, release := signal.NotifyContext(ctx, syscall.SIGTERM)
	defer release()
	s, err := Start(ctx, options)
	if err != nil {
		return err
	}
	defer s.Stop()
	ownPID := []byte(strconv.Itoa(os.Getpid()))
	if err := renameio.WriteFile(filepath.Join(options.Dir, pidFile), ownPID, 0o600); err != nil {
		return err
	}
	<-ctx.Done()
	return nil
}

// Spawn runs this program again, detached, with arguments that make it call Serve with these options.
// It returns once that sandbox is ready, with only Kubeconfig and AuditLog set.
func Spawn(ctx context.Context, options Options, serveArgs []string) (*Sandbox, error) {
	options, err := options.complete()
	if err != nil {
		return nil, err
	}
	// Claiming first keeps a second start from emptying the log of a running sandbox.
	release, err := claim(options.Dir)
	if err != nil {
		return nil, err
	}
	release()
	log := filepath.Join(options.Dir, serveLog)
	command, err := detach(serveArgs, log)
	if err != nil {
		return nil, fmt.Errorf("start the sandbox in the background: %w", err)
	}
	exited := make(chan error, 1)
	go func() { exited <- command.Wait() }()

	err = wait.PollUntilContextCancel(ctx, pollEvery, false, func(context.Context) (bool, error) {
		select {
		case <-exited:
			return false, fmt.Errorf("the sandbox ended (%s): %s", command.ProcessState, controlplane.LastLines(log))
		default:
			return readPID(options.Dir) == command.Process.Pid, nil
		}
	})
	if err != nil {
		_ = command.Process.Signal(syscall.SIGTERM)
		return nil, err
	}
	return at(options.Dir), nil
}

func detach(arguments []string, logPath string) (*exec.Cmd, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	log, err := os.Create(logPath)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	command := exec.Command(program, arguments...)
	command.Stdout, command.Stderr = log, log
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return command, command.Start()
}

// readPID returns zero until a background sandbox is ready.
func readPID(dir string) int {
	content, _ := os.ReadFile(filepath.Join(dir, pidFile))
	pid, _ := strconv.Atoi(string(content))
	return pid
}

// StopDir stops the background sandbox of a directory and waits for it. Its files stay.
func StopDir(ctx context.Context, dir string) error {
	lock := flock.New(filepath.Join(dir, lockFile), flock.SetFlag(os.O_RDONLY))
	defer func() { _ = lock.Close() }()
	// Only the lock shows that the recorded process is still the sandbox.
	free, err := lock.TryLock()
	if free || errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w in %s", ErrNotRunning, dir)
	}
	if err != nil {
		return fmt.Errorf("look for a sandbox in %s: %w", dir, err)
	}
	pid := readPID(dir)
	if pid <= 0 {
		return fmt.Errorf("the sandbox in %s is still starting, or belongs to a running command", dir)
	}
	for _, ending := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		if err := syscall.Kill(pid, ending); err != nil {
			return fmt.Errorf("stop the sandbox in %s: %w", dir, err)
		}
		tryLock := func(context.Context) (bool, error) { return lock.TryLock() }
		err = wait.PollUntilContextTimeout(ctx, pollEvery, stopTimeout, false, tryLock)
		if err == nil || ctx.Err() != nil {
			break
		}
	}
	if err == nil {
		// The process outlives its lock by a moment, or for good as a zombie where nothing reaps it.
		exited := func(context.Context) (bool, error) { return syscall.Kill(pid, 0) != nil, nil }
		_ = wait.PollUntilContextTimeout(ctx, pollEvery, exitTimeout, true, exited)
	}
	return err
}
