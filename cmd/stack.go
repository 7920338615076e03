package cmd

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/sandbox"
	"github.com/stackctl/stackctl/internal/source"
	"github.com/stackctl/stackctl/internal/standins"
	"github.com/stackctl/stackctl/stack"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/stages/atmosphere"
)

const defaultConfig = "stackctl.yaml"

func (a *app) loadConfig() (*config.Stack, error) {
	if len(a.configs) > 0 {
		return config.Load(a.configs, atmosphere.Names())
	}
	if a.proposal != nil {
		return config.Parse(defaultConfig, a.proposal, atmosphere.Names())
	}
	if _, err := os.Stat(defaultConfig); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no %s here: write one with stackctl init, or name one with -f", defaultConfig)
	}
	return config.Load([]string{defaultConfig}, atmosphere.Names())
}

func (a *app) openCache(cfg *config.Stack) (*source.Cache, error) {
	if a.bundled != nil {
		return a.bundled, nil
	}
	dir, err := source.DefaultDir()
	return &source.Cache{Dir: dir, Mirrors: cfg.Mirrors}, errors.Join(err, source.CheckMirrors(cfg.Mirrors))
}

// load reads the config and builds its stack, with no cluster.
func (a *app) load() error {
	cfg, err := a.loadConfig()
	if err != nil {
		return err
	}
	if a.standIns {
		a.say("Using stand-ins: small generated charts, not the upstream ones.")
	}
	return a.useConfig(cfg)
}

func (a *app) useConfig(cfg *config.Stack) error {
	options, err := a.stackOptions(cfg)
	if err != nil {
		return err
	}
	a.stack, err = stack.Load(cfg, options)
	return err
}

func (a *app) stackOptions(cfg *config.Stack) (options stack.Options, err error) {
	options = a.options
	options.Build, options.Events, options.Outside = build(), a.events(), a.outside
	if options.Cache, err = a.openCache(cfg); err != nil {
		return options, err
	}
	if a.standIns {
		options.Sources = standins.Sources()
	} else if a.progress != nil {
		options.Sources = shownSources{options.Cache, a.progress.run}
	}
	if !a.rehearsing {
		options.NodeKubeconfig = a.nodeKubeconfig()
	}
	return options, nil
}

// outside keeps a run on a sandbox away from real databases and downloads, and shows the downloads.
func (a *app) outside(outside spec.Outside) spec.Outside {
	if a.rehearsing {
		outside = sandbox.Outside(outside, a.scratch)
	}
	if a.progress != nil {
		outside = showingDownloads(outside, a.progress.run)
	}
	return outside
}

// loadOnly is load for a command that takes the named stages, or all, without what they depend on.
func (a *app) loadOnly(names []string) (selected []string, err error) {
	if err := a.load(); err != nil {
		return nil, err
	}
	return a.stack.Select(names, false)
}

// completeStages offers the config's stages or, without a usable config, the catalogue's.
func (a *app) completeStages(_ *cobra.Command, given []string, _ string) ([]string, cobra.ShellCompDirective) {
	names := atmosphere.Names()
	if a.load() == nil {
		names = a.stack.Names()
	}
	remaining := slices.DeleteFunc(names, func(name string) bool { return slices.Contains(given, name) })
	return remaining, cobra.ShellCompDirectiveNoFileComp
}
