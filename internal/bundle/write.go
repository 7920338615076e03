package bundle

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
)

// Contents are what goes into a bundle.
type Contents struct {
	// Files maps paths in the bundle's cache to the files that have their content.
	Files map[string]string
	// Images are pulled by these references, and named without Prefix in the bundle.
	Images []string
	Prefix string
	// Arch picks the platform of an image that is not pinned by digest.
	Arch string
}

type writer struct {
	archive *zip.Writer
	index   index
}

// Write saves a bundle at path, whole or not at all. Progress is told each thing as it is added.
func Write(ctx context.Context, path string, contents Contents, progress func(string)) error {
	return replaceFile(path, func(file io.Writer) error {
		w := &writer{zip.NewWriter(file), index{Format: format, Entries: map[string]string{}}}
		for _, name := range slices.Sorted(maps.Keys(contents.Files)) {
			open := func() (io.ReadCloser, error) { return os.Open(contents.Files[name]) }
			if err := w.add(ctx, cacheDir+name, open); err != nil {
				return err
			}
		}
		if err := w.addImages(ctx, contents, progress); err != nil {
			return err
		}
		entry, err := w.archive.CreateHeader(&zip.FileHeader{Name: indexName})
		if err != nil {
			return err
		}
		encoder := json.NewEncoder(entry)
		encoder.SetIndent("", "  ")
		return errors.Join(encoder.Encode(w.index), w.archive.Close())
	})
}

// add skips a name that the bundle already has, such as a layer that images share.
func (w *writer) add(ctx context.Context, name string, open func() (io.ReadCloser, error)) error {
	if _, has := w.index.Entries[name]; has {
		return nil
	}
	entry, err := w.archive.CreateHeader(&zip.FileHeader{Name: name})
	if err != nil {
		return err
	}
	content, err := open()
	if err == nil {
		w.index.Entries[name], err = copySum(ctx, entry, content)
		err = errors.Join(err, content.Close())
	}
	if err != nil {
		return fmt.Errorf("add %s: %w", name, err)
	}
	return nil
}
