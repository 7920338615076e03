package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// ErrOffline is the cause when an Offline cache lacks something.
var ErrOffline = errors.New("it is not in the bundle, and nothing may be downloaded")

// Cache is a folder of verified sources and downloads. Several processes may share one.
type Cache struct {
	Dir string
	// Mirrors maps a Repository to another git URL or a local git directory.
	Mirrors map[string]string
	// Offline refuses every download and mirror.
	Offline bool

	// opened maps an ID to its *snapshot, which stays open for the life of the process.
	opened sync.Map
}

// DefaultDir is STACKCTL_CACHE, or else a folder in the user's cache.
func DefaultDir() (string, error) {
	if dir := os.Getenv("STACKCTL_CACHE"); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("find the cache: %w; set STACKCTL_CACHE", err)
	}
	return filepath.Join(dir, "stackctl"), nil
}

// Digest is that of a source's content.
func (*Cache) Digest(id ID) string { return Digest(id) }

// FS returns the source's files by their paths in its repository, downloading them if need be.
// Each file is checked as it is read, so a run pays only for those it uses.
func (c *Cache) FS(ctx context.Context, id ID) (fs.FS, error) {
	return c.files(ctx, pinOf(id))
}

func (c *Cache) files(ctx context.Context, p pin) (fs.FS, error) {
	files, err := c.open(p)
	if err != nil {
		if err = c.fetch(ctx, p); err != nil {
			return nil, err
		}
		return c.open(p)
	}
	return files, nil
}

// Has says whether FS would need no download.
func (c *Cache) Has(id ID) bool {
	_, err := c.open(pinOf(id))
	return err == nil
}

// Fetch checks every file of the source, and downloads it if it is missing or damaged.
func (c *Cache) Fetch(ctx context.Context, id ID) error { return c.fetch(ctx, pinOf(id)) }

// Path is the one file that holds the source once it is fetched.
func (c *Cache) Path(id ID) string { return c.path(pinOf(id)) }

func (c *Cache) path(p pin) string {
	return filepath.Join(c.Dir, "sources", fmt.Sprintf("%s-%.12s.zip", p.id, p.digest))
}

func (c *Cache) open(p pin) (fs.FS, error) {
	if known, ok := c.opened.Load(p.id); ok {
		return known.(*snapshot), nil
	}
	files, err := openSnapshot(c.path(p), p.digest)
	if err != nil {
		return nil, err
	}
	if known, raced := c.opened.LoadOrStore(p.id, files); raced {
		return known.(*snapshot), files.archive.Close()
	}
	return files, nil
}

func (c *Cache) fetch(ctx context.Context, p pin) error {
	if p.digest == "" {
		return fmt.Errorf("unknown source %q", p.id)
	}
	path := c.path(p)
	intact := func() bool { return verifySnapshot(path, p.digest) == nil }
	if intact() {
		return nil
	}
	if c.Offline {
		return fmt.Errorf("source %s: %w", p.id, ErrOffline)
	}
	read, origin := c.fromGitHub, p.repository
	hint := fmt.Sprintf(" (to use a copy: stackctl fetch --mirror %s=LOCATION)", p.repository)
	if mirror := c.mirror(p); mirror != "" {
		read, origin, hint = c.fromMirror, Redact(mirror), ""
	}
	err := locked(ctx, path, func() error {
		if intact() {
			return nil
		}
		defer c.opened.Delete(p.id)
		return retried(ctx, func() error {
			return writeWhole(path+".partial", func(w io.Writer) (string, error) {
				return path, writeSnapshot(w, p.digest, func(add addFile) error { return read(ctx, p, add) })
			})
		})
	})
	if err != nil {
		return fmt.Errorf("fetch source %s from %s: %w%s", p.id, origin, err, hint)
	}
	return nil
}

// locked runs work while no other process or goroutine works on path.
func locked(ctx context.Context, path string, work func() error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return fmt.Errorf("lock %s: %w", path, err)
	}
	return errors.Join(work(), lock.Unlock())
}

// writeWhole gives a file the name that write returns only once it is complete. The caller holds
// a lock, so partial can be a fixed name and the next run replaces what a killed one left.
func writeWhole(partial string, write func(io.Writer) (string, error)) error {
	file, err := os.Create(partial)
	if err != nil {
		return err
	}
	final, err := write(file)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(partial))
	}
	return os.Rename(partial, final)
}
