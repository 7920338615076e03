package node

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"

	"github.com/stackctl/stackctl/internal/node/shell"
	"github.com/stackctl/stackctl/stack/spec"
)

func programParts(m *machine, names ...string) []part {
	var parts []part
	for _, name := range names {
		p := programOf(m.cfg, name, m.arch)
		from := p.version
		if p.local.Path != "" {
			from = "from " + p.local.Path
		}
		parts = append(parts, part{
			name: name, summary: fmt.Sprintf("install %s %s in %s", name, from, p.dir), version: p.identity(),
			broken: slices.ContainsFunc(m.journal[name], func(path string) bool { return !m.has(path) }),
			install: func(ctx context.Context, env *spec.Env, sh shell.Shell) error {
				return p.unpack(ctx, env, func(path string, size int64, content io.Reader) error {
					return journalOf(name).write(ctx, sh, path, 0o755, size, content)
				})
			},
		})
	}
	return parts
}

// unpack downloads the program here, so that nodes need no route out, and hands put each executable.
func (p program) unpack(
	ctx context.Context, env *spec.Env, put func(path string, size int64, content io.Reader) error,
) error {
	resolved, err := p.resolve(ctx, env)
	if err != nil {
		return err
	}
	var shown int64
	downloaded, err := env.Outside.Download(ctx, resolved.URL, resolved.Checksum, func(done, _ int64) {
		if done-shown >= 10<<20 {
			shown = done
			env.Progress(fmt.Sprintf("downloading %s: %d MiB", p.name, done>>20))
		}
	})
	if err != nil {
		return err
	}
	content, err := os.Open(downloaded)
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	if p.packed {
		return p.unpackArchive(content, put)
	}
	info, err := content.Stat()
	if err != nil {
		return err
	}
	return put(p.dir+"/"+p.name, info.Size(), content)
}

// unpackArchive drops the folders of the archive, so nothing in it can land outside p.dir.
func (p program) unpackArchive(content io.Reader, put func(path string, size int64, content io.Reader) error) error {
	unzipped, err := gzip.NewReader(content)
	if err != nil {
		return fmt.Errorf("%s must be a .tar.gz archive: %w", p.name, err)
	}
	for archive, found := tar.NewReader(unzipped), false; ; {
		entry, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF) && found:
			return nil
		case errors.Is(err, io.EOF):
			return fmt.Errorf("the archive of %s holds no program", p.name)
		case err != nil:
			return fmt.Errorf("read the archive of %s: %w", p.name, err)
		case entry.Typeflag == tar.TypeReg && entry.Mode&0o100 != 0:
			if err := put(p.dir+"/"+path.Base(entry.Name), entry.Size, archive); err != nil {
				return err
			}
			found = true
		}
	}
}
