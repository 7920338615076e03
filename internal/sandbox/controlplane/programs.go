package controlplane

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// The programs of a control plane.
const (
	APIServer         = "kube-apiserver"
	ControllerManager = "kube-controller-manager"
	Scheduler         = "kube-scheduler"
)

// OfficialRelease is where programs that are not installed come from.
const OfficialRelease = "https://dl.k8s.io/release/v1.34.3"

// Download returns the path of a copy of url, checked against checksum if one is given.
type Download func(ctx context.Context, url, checksum string, progress func(done, total int64)) (string, error)

// Installed finds a program in KUBEBUILDER_ASSETS, or else on PATH.
func Installed(name string) (string, error) {
	if assets := os.Getenv("KUBEBUILDER_ASSETS"); assets != "" {
		if path, err := exec.LookPath(filepath.Join(assets, name)); err == nil {
			return filepath.Abs(path)
		}
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("%s is in neither KUBEBUILDER_ASSETS nor PATH: "+
			"install Kubernetes' server programs (conda-forge's kubernetes-server has them) "+
			"and set KUBEBUILDER_ASSETS to their directory", name)
	}
	return filepath.Abs(path)
}

// Find returns an installed program, or else the one of the release, checked against its published checksum.
func Find(ctx context.Context, name, release string, download Download) (string, error) {
	path, missing := Installed(name)
	if missing == nil || runtime.GOOS != "linux" {
		return path, missing
	}
	path, err := fetch(ctx, fmt.Sprintf("%s/bin/linux/%s/%s", release, runtime.GOARCH, name), download)
	if err != nil {
		return "", fmt.Errorf("%w; downloading it failed: %w", missing, err)
	}
	return filepath.Abs(path)
}

func fetch(ctx context.Context, url string, download Download) (string, error) {
	quiet := func(_, _ int64) {}
	checksumFile, err := download(ctx, url+".sha256", "", quiet)
	if err != nil {
		return "", err
	}
	checksum, err := os.ReadFile(checksumFile)
	if err != nil {
		return "", err
	}
	path, err := download(ctx, url, "sha256:"+strings.TrimSpace(string(checksum)), quiet)
	if err != nil {
		return "", err
	}
	return path, os.Chmod(path, 0o700)
}
