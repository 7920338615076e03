package cmd

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/go-multierror"
	"github.com/spf13/cobra"

	"github.com/stackctl/stackctl/charts"
	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/source"
)

func (a *app) fetchCommand() *cobra.Command {
	var mirrors []string
	var all, check bool
	command := &cobra.Command{
		Use: "fetch", Short: "Fill the cache with the pinned sources", Args: cobra.NoArgs,
		Long: "Download the pinned sources and the config's remote charts, and replace any source that is damaged.\n" +
			"It needs no config. Whatever a source comes from, it must have the digest that is built into stackctl.",
		Example: `  stackctl fetch
  stackctl fetch --mirror https://github.com/vexxhost/atmosphere=/srv/git/atmosphere.git`,
		RunE: func(command *cobra.Command, _ []string) error {
			cfg, err := a.fetchConfig(mirrors)
			if err != nil {
				return err
			}
			cache, err := a.openCache(cfg)
			if err != nil {
				return err
			}
			withNodes := all || len(cfg.Nodes) > 0 || cache.Mirrored(source.Containers)
			if check {
				err = checkCache(cache, source.Needed(withNodes))
			} else {
				err = a.fetch(command.Context(), cfg, cache, source.Needed(withNodes))
			}
			if err != nil {
				return err
			}
			return result(a, map[string]string{"cache": cache.Dir}, func(map[string]string) string { return cache.Dir + "\n" })
		},
	}
	command.Flags().StringArrayVar(&mirrors, "mirror", nil,
		"read a repository from a git URL or directory, as `REPOSITORY=LOCATION`; repeatable")
	command.Flags().BoolVar(&all, "all", false, "also fetch what only a config with nodes needs")
	command.Flags().BoolVar(&check, "check", false, "download nothing, and fail if a source is missing")
	return command
}

func checkCache(cache *source.Cache, sources []source.ID) error {
	if missing := slices.DeleteFunc(sources, cache.Has); len(missing) > 0 {
		return fmt.Errorf("%s lacks the sources %v", cache.Dir, missing)
	}
	return nil
}

// fetchConfig is the config, if there is one, with the flags' mirrors over its own.
func (a *app) fetchConfig(flags []string) (cfg *config.Stack, err error) {
	if _, err = os.Stat(defaultConfig); len(a.configs) == 0 && errors.Is(err, fs.ErrNotExist) {
		cfg = &config.Stack{}
	} else if cfg, err = a.loadConfig(); err != nil {
		return nil, err
	}
	mirrors := map[string]string{}
	for repository, location := range cfg.Mirrors {
		mirrors[source.Canonical(repository)] = location
	}
	for _, flag := range flags {
		repository, location, _ := strings.Cut(flag, "=")
		if location == "" {
			return nil, fmt.Errorf("--mirror %s: expected REPOSITORY=LOCATION", source.Redact(flag))
		}
		mirrors[source.Canonical(repository)] = location
	}
	cfg.Mirrors = mirrors
	return cfg, nil
}

func (a *app) fetch(ctx context.Context, cfg *config.Stack, cache *source.Cache, sources []source.ID) error {
	var failures *multierror.Error
	report := func(what string, err error) {
		failures = multierror.Append(failures, err)
		if err == nil {
			a.say("%s is in the cache.", what)
		}
	}
	for _, id := range sources {
		report(fmt.Sprintf("Source %s (%.8s)", id, source.Commit(id)), cache.Fetch(ctx, id))
	}
	for _, name := range slices.Sorted(maps.Keys(cfg.Stages)) {
		stage := cfg.Stages[name]
		enabled := stage.Enabled == nil || *stage.Enabled
		if enabled && stage.Chart != nil && stage.Chart.Path == "" {
			_, err := charts.Download(ctx, *stage.Chart, cache)
			report("The chart of "+name, err)
		}
	}
	return failures.ErrorOrNil()
}
