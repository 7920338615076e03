// Package bundle packs all that an install downloads into one archive, for use without internet.
//
// A bundle is an uncompressed zip file. It holds a copy of the cache under cache/, container images
// under blobs/, and bundle.json, which lists the SHA-256 of every other entry.
package bundle

import (
	"archive/zip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/stackctl/stackctl/internal/source"
)

const (
	format    = "stackctl-bundle/v1"
	indexName = "bundle.json"
	cacheDir  = "cache/"

	maxIndexSize = 16 << 20
	maxSize      = 1 << 40
)

type index struct {
	Format string `json:"format"`
	// Entries maps each name to the SHA-256 of its content.
	Entries map[string]string `json:"entries"`
	Images  []image           `json:"images,omitempty"`
}

// Bundle is an archive whose index has been checked. Entries are checked as they are read.
type Bundle struct {
	index   index
	entries map[string]*zip.File
	close   func() error
}

// Open reads the index of the bundle at path.
func Open(path string) (*Bundle, error) {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return nil, fmt.Errorf("open bundle %s: %w", path, err)
	}
	bundle, err := read(&archive.Reader)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open bundle %s: %w", path, err), archive.Close())
	}
	bundle.close = archive.Close
	return bundle, nil
}

// Close releases the archive.
func (b *Bundle) Close() error { return b.close() }

func read(archive *zip.Reader) (*Bundle, error) {
	b := &Bundle{entries: map[string]*zip.File{}}
	var total uint64
	for _, entry := range archive.File {
		total += min(entry.UncompressedSize64, maxSize+1)
		switch {
		case !fs.ValidPath(entry.Name) || !filepath.IsLocal(entry.Name):
			return nil, fmt.Errorf("the entry %q leaves its folder", entry.Name)
		case total > maxSize:
			return nil, fmt.Errorf("it is over the limit of %d GiB", maxSize>>30)
		// So no entry can unpack to more than it takes in the archive.
		case entry.Method != zip.Store:
			return nil, fmt.Errorf("the entry %q is compressed, so stackctl did not write it", entry.Name)
		}
		b.entries[entry.Name] = entry
	}
	entry := b.entries[indexName]
	if entry == nil || entry.UncompressedSize64 > maxIndexSize {
		return nil, fmt.Errorf("it has no %s of at most %d MiB", indexName, maxIndexSize>>20)
	}
	data, err := fs.ReadFile(archive, indexName)
	if err == nil {
		err = json.Unmarshal(data, &b.index)
	}
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", indexName, err)
	}
	if b.index.Format != format {
		return nil, fmt.Errorf("its format is %q, and this stackctl reads %q", b.index.Format, format)
	}
	for name, sum := range b.index.Entries {
		if b.entries[name] == nil {
			return nil, fmt.Errorf("it lacks the entry %q", name)
		}
		if named, isBlob := strings.CutPrefix(name, "blobs/"); isBlob && named != "sha256/"+sum {
			return nil, fmt.Errorf("the entry %q is not named after its content", name)
		}
	}
	return b, nil
}

// copyEntry fails after the last byte if the entry is not as the index says.
func (b *Bundle) copyEntry(ctx context.Context, to io.Writer, name string) error {
	wanted, listed := b.index.Entries[name]
	if !listed {
		return fmt.Errorf("the bundle lacks %s", name)
	}
	content, err := b.entries[name].Open()
	if err != nil {
		return fmt.Errorf("read %s in the bundle: %w", name, err)
	}
	sum, err := copySum(ctx, to, content)
	if err = errors.Join(err, content.Close()); errors.Is(err, zip.ErrChecksum) || err == nil && sum != wanted {
		return fmt.Errorf("the bundle is damaged at %s: copy it again", name)
	}
	return err
}

func copySum(ctx context.Context, to io.Writer, from io.Reader) (string, error) {
	digest := sha256.New()
	for {
		_, err := io.CopyN(io.MultiWriter(to, digest), from, 4<<20)
		if errors.Is(err, io.EOF) {
			return hex.EncodeToString(digest.Sum(nil)), nil
		}
		if err = errors.Join(err, ctx.Err()); err != nil {
			return "", err
		}
	}
}

// Unpack returns a cache that holds the bundle's sources, programs, guest images and charts,
// and that refuses to get anything else. Its folder is below parent, and is reused.
func (b *Bundle) Unpack(ctx context.Context, parent string) (*source.Cache, error) {
	names, identity := slices.Sorted(maps.Keys(b.index.Entries)), sha256.New()
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, cacheDir) })
	for _, name := range names {
		identity.Write([]byte(name + b.index.Entries[name]))
	}
	dir := filepath.Join(parent, "bundles", fmt.Sprintf("%.8x", identity.Sum(nil)))
	for _, name := range names {
		if err := b.extract(ctx, name, filepath.Join(dir, strings.TrimPrefix(name, cacheDir))); err != nil {
			return nil, err
		}
	}
	return &source.Cache{Dir: dir, Offline: true}, nil
}

func (b *Bundle) extract(ctx context.Context, name, path string) error {
	if earlier, err := os.Open(path); err == nil {
		sum, err := copySum(ctx, io.Discard, earlier)
		if errors.Join(err, earlier.Close()) == nil && sum == b.index.Entries[name] {
			return nil
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return replaceFile(path, func(w io.Writer) error { return b.copyEntry(ctx, w, name) })
}

// replaceFile leaves path as it was unless write succeeds.
func replaceFile(path string, write func(io.Writer) error) error {
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o644))
	if err != nil {
		return err
	}
	if err = write(file); err == nil {
		err = file.CloseAtomicallyReplace()
	}
	return errors.Join(err, file.Cleanup())
}
