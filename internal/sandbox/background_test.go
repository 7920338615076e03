package sandbox_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"testing"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/stackctl/stackctl/internal/sandbox"
	"github.com/stackctl/stackctl/internal/sandbox/controlplane"
)

// TestMain lets Spawn run the test binary as its server.
func TestMain(m *testing.M) {
	if len(os.Args) != 3 || os.Args[1] != "serve" {
		os.Exit(m.Run())
	}
	if err := sandbox.Serve(context.Background(), sandbox.Options{Dir: os.Args[2], Bare: true}); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func TestABackgroundSandboxLeavesNothingRunning(t *testing.T) {
	t.Parallel()
	_, err := controlplane.Installed(controlplane.APIServer)
	check(t, err)
	dir := t.TempDir()
	t.Cleanup(func() { _ = sandbox.StopDir(context.Background(), dir) })
	spawn := func() (awaitEnd func()) {
		s, err := sandbox.Spawn(t.Context(), sandbox.Options{Dir: dir}, []string{"serve", dir})
		check(t, err)
		config, err := clientcmd.BuildConfigFromFlags("", s.Kubeconfig)
		check(t, err)
		client := kubernetes.NewForConfigOrDie(config).Discovery()
		_, err = client.ServerVersion()
		check(t, err)
		return func() {
			space{T: t}.eventually("the API server has ended", func() error {
				_, err := client.ServerVersion()
				return contains(fmt.Sprint(err), "connection refused", nil)
			})
		}
	}

	if runtime.GOOS == "linux" {
		awaitEnd := spawn()
		content, err := os.ReadFile(filepath.Join(dir, "sandbox.pid"))
		check(t, err)
		pid, err := strconv.Atoi(string(content))
		check(t, err)
		check(t, syscall.Kill(pid, syscall.SIGKILL))
		awaitEnd()
	}

	awaitEnd := spawn()
	check(t, sandbox.StopDir(t.Context(), dir))
	awaitEnd()
	if err := sandbox.StopDir(t.Context(), dir); !errors.Is(err, sandbox.ErrNotRunning) {
		t.Errorf("a second stop gave %v", err)
	}
}

func TestSpawnReportsWhyTheSandboxEnded(t *testing.T) {
	_, err := sandbox.Spawn(t.Context(), sandbox.Options{Dir: t.TempDir()}, []string{"serve", ""})
	wantError(t, err, "needs a directory")
}
