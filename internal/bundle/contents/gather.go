// Package contents finds out what a stack downloads.
package contents

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/stackctl/stackctl/charts"
	"github.com/stackctl/stackctl/internal/bundle"
	"github.com/stackctl/stackctl/internal/node"
	"github.com/stackctl/stackctl/internal/source"
	"github.com/stackctl/stackctl/stack"
	"github.com/stackctl/stackctl/stack/spec"
)

// Options choose what a bundle holds.
type Options struct {
	// Sources are the pinned ones, and Images the containers'.
	Sources, Images bool
	// Arch is the nodes' architecture, such as amd64.
	Arch string
}

type gathering struct {
	cache    *source.Cache
	files    map[string]string
	progress func(string)
}

// Gather brings everything but container images into the stack's cache, and lists it.
func Gather(
	ctx context.Context, s *stack.Stack, options Options, progress func(string),
) (contents bundle.Contents, err error) {
	g := &gathering{s.Cache(), map[string]string{}, progress}
	contents = bundle.Contents{Files: g.files, Prefix: s.Config.Images.Prefix, Arch: options.Arch}
	env := s.Offline().Env()
	env.Outside.Download = g.download

	if options.Sources && slices.ContainsFunc(s.Names(), func(name string) bool { return !s.Stage(name).Own }) {
		if err := g.sources(ctx, source.Needed(len(s.Config.Nodes) > 0)); err != nil {
			return contents, err
		}
	}
	if err := g.programs(ctx, env, options.Arch); err != nil {
		return contents, err
	}
	for _, name := range s.Names() {
		for _, step := range s.Stage(name).Steps {
			if err := g.step(ctx, env, name, step); err != nil {
				return contents, err
			}
		}
	}
	if options.Images {
		contents.Images, err = Images(ctx, s, s.Names())
	}
	return contents, err
}

// keep passes over a file outside the cache: like a local chart, it travels with the config.
func (g *gathering) keep(path string) {
	if name, err := filepath.Rel(g.cache.Dir, path); err == nil && filepath.IsLocal(name) {
		g.files[filepath.ToSlash(name)] = path
	}
}

func (g *gathering) sources(ctx context.Context, ids []source.ID) error {
	for _, id := range ids {
		g.progress("source " + string(id))
		if err := g.cache.Fetch(ctx, id); err != nil {
			return err
		}
		g.keep(g.cache.Path(id))
	}
	return nil
}

func (g *gathering) programs(ctx context.Context, env *spec.Env, arch string) error {
	programs, err := node.Programs(ctx, env, arch)
	for _, program := range programs {
		if err == nil {
			_, err = g.download(ctx, program.URL, program.Checksum, nil)
		}
	}
	return err
}

// step learns an action's downloads by letting it prefetch them.
func (g *gathering) step(ctx context.Context, env *spec.Env, stage string, step spec.Step) error {
	if step.Action != nil && step.Action.Prefetch != nil {
		return step.Action.Prefetch(ctx, env)
	}
	if step.Chart == nil || step.Chart.Location == nil || step.Chart.Location.Path != "" {
		return nil
	}
	g.progress("the chart of " + stage)
	path, err := charts.Download(ctx, *step.Chart.Location, g.cache)
	g.keep(path)
	return err
}

func (g *gathering) download(
	ctx context.Context, url, checksum string, progress func(done, total int64),
) (string, error) {
	g.progress(source.Redact(url))
	path, err := g.cache.Download(ctx, url, checksum, progress)
	if g.keep(path); checksum == "" && filepath.Dir(path) == filepath.Dir(g.cache.Record(url)) {
		g.keep(g.cache.Record(url))
	}
	return path, err
}
