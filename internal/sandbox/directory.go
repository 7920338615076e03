package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// What a sandbox keeps in its directory.
const (
	kubeconfigFile  = "kubeconfig"
	auditFile       = "audit.log"
	controlPlaneDir = "control-plane"
	// lockFile is locked while the sandbox runs, and afterwards shows that the other files are a sandbox's.
	lockFile = "sandbox.lock"
	// pidFile appears when a background sandbox is ready.
	pidFile  = "sandbox.pid"
	serveLog = "sandbox.log"
)

// claim makes dir this process's until release is called.
func claim(dir string) (release func(), err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	if !exists(filepath.Join(dir, lockFile)) {
		for _, name := range []string{kubeconfigFile, auditFile, controlPlaneDir, pidFile, serveLog} {
			if path := filepath.Join(dir, name); exists(path) {
				return nil, fmt.Errorf("%s is not a sandbox's and would be overwritten: choose another directory", path)
			}
		}
	}
	lock := flock.New(filepath.Join(dir, lockFile))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("lock %s: %w", dir, err)
	}
	if !locked {
		return nil, fmt.Errorf("a sandbox is already running in %s", dir)
	}
	if err := os.RemoveAll(filepath.Join(dir, pidFile)); err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	return func() { _ = lock.Unlock() }, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
