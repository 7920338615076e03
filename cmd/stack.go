package cmd

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/assemble"
	"github.com/stackctl/stackctl/internal/deploy"
	"github.com/stackctl/stackctl/internal/node"
	"github.com/stackctl/stackctl/internal/source"
	"github.com/stackctl/stackctl/internal/standins"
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
func (a *app) load() (*deploy.Engine, error) {
	cfg, err := a.loadConfig()
	if err != nil {
		return nil, err
	}
	cache, err := a.openCache(cfg)
	if err != nil {
		return nil, err
	}
	a.engine = deploy.Offline(cfg, cache)
	a.engine.Options, a.engine.Build, a.engine.Outside.Download = a.options, build(), cache.Download
	if a.standIns {
		a.say("Using stand-ins: small generated charts, not the upstream ones.")
		a.engine.Sources, a.engine.Build = standins.Sources(), build()+" stand-ins"
	}
	return a.engine, a.setStages(node.Stages(cfg, node.Options{Kubeconfig: a.nodeKubeconfig(), Workload: a.workload}))
}

// loadOnly is load for a command that takes the named stages, or all, without what they depend on.
func (a *app) loadOnly(names []string) (engine *deploy.Engine, selected []string, err error) {
	if engine, err = a.load(); err == nil {
		selected, err = engine.Select(names, false)
	}
	return engine, selected, err
}

// setStages gives the engine the catalogue and the user's own stages, after the given ones.
func (a *app) setStages(onNodes []spec.Stage) error {
	builtIn, err := atmosphere.Stages(a.engine.Config)
	if err != nil {
		return err
	}
	if a.standIns {
		builtIn = standins.Replace(builtIn)
	}
	all, err := assemble.Stages(a.engine.Config, slices.Concat(onNodes, builtIn))
	if err != nil {
		return err
	}
	return a.engine.SetStages(all)
}

// workload adds up what the stages in the cluster will ask of the nodes.
func (a *app) workload(ctx context.Context) (workload node.Workload, err error) {
	for _, name := range a.engine.Names() {
		rendered, err := deploy.Render(ctx, a.engine, a.engine.Stage(name))
		if err != nil {
			return workload, err
		}
		for _, step := range rendered {
			for _, object := range step.Objects {
				if err := workload.Add(object); err != nil {
					return workload, err
				}
			}
		}
	}
	return workload, nil
}

// completeStages offers the config's stages or, without a usable config, the catalogue's.
func (a *app) completeStages(_ *cobra.Command, given []string, _ string) ([]string, cobra.ShellCompDirective) {
	names := atmosphere.Names()
	if engine, err := a.load(); err == nil {
		names = engine.Names()
	}
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(given, name) }), cobra.ShellCompDirectiveNoFileComp
}
