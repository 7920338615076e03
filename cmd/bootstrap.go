package cmd

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"slices"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/node"
)

// isUnconfigured says that nothing hints at another target than this machine. A config or a kubeconfig
// that is named but missing is such a hint, so a typing mistake never leads to a bootstrap.
func (a *app) isUnconfigured() bool {
	named := len(a.configs) > 0 || a.kubeconfig != "" || a.context != "" || a.standIns ||
		os.Getenv(clientcmd.RecommendedConfigPathEnvVar) != "" || os.Getenv("KUBERNETES_SERVICE_HOST") != ""
	files := []string{defaultConfig, clientcmd.RecommendedHomeFile, node.DefaultKubeconfig()}
	// sudo hides the kubeconfig of the user who typed the command.
	if caller, err := user.Lookup(os.Getenv("SUDO_USER")); err == nil {
		files = append(files, filepath.Join(caller.HomeDir, clientcmd.RecommendedHomeDir, clientcmd.RecommendedFileName))
	}
	return !named && !slices.ContainsFunc(files, func(file string) bool {
		_, err := os.Lstat(file)
		return !errors.Is(err, fs.ErrNotExist)
	})
}

// propose stands in for the missing config on a bare machine, with an all-in-one on it. It changes nothing.
func (a *app) propose(ctx context.Context) (err error) {
	if !a.isUnconfigured() || !node.CanPropose() {
		return nil
	}
	if a.proposal, err = node.Propose(ctx); err == nil {
		a.say("There is no config and no kubeconfig here. This is the proposed %s; "+
			"save it and edit it if it does not fit:\n\n%s", defaultConfig, a.proposal)
	}
	return err
}

// saveProposal keeps the config that the user has agreed to, before the first change.
func (a *app) saveProposal() error {
	if a.proposal == nil {
		return nil
	}
	if err := config.CreateFile(defaultConfig, a.proposal, 0o644); err != nil {
		return err
	}
	a.say("Saved %s. Keep it: every later command reads it.", defaultConfig)
	return nil
}
