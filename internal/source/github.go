package source

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
)

func (c *Cache) fromGitHub(ctx context.Context, p pin, add addFile) error {
	return get(ctx, p.repository+"/archive/"+p.commit+".tar.gz", func(body io.Reader, _ int64) error {
		unpacked, err := gzip.NewReader(limited(body, maxSourceSize))
		if err != nil {
			return fmt.Errorf("read the archive: %w", err)
		}
		return readTar(unpacked, p, add)
	})
}

// readTar adds the kept files of an archive that has the whole repository in one top folder.
func readTar(r io.Reader, p pin, add addFile) error {
	for archive := tar.NewReader(limited(r, maxSourceSize)); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("read the archive: %w", err)
		}
		if _, path, _ := strings.Cut(header.Name, "/"); header.Typeflag == tar.TypeReg && p.keeps(path) {
			if err := add(path, header.Size, archive); err != nil {
				return err
			}
		}
	}
}
