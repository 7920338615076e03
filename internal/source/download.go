package source

import (
	"context"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
)

// MaxDownloadSize bounds one downloaded file.
const MaxDownloadSize = 64 << 30

// Download returns the path of a verified copy of location: an http(s) or file URL, or a path.
// Checksum is "sha256:…", "sha512:…" or empty. A URL without one is downloaded once and keeps that
// content. A local file is used where it is. Progress may be nil; total is 0 if it is unknown.
func (c *Cache) Download(
	ctx context.Context, location, checksum string, progress func(done, total int64),
) (string, error) {
	path, err := c.download(ctx, location, strings.ToLower(checksum), progress)
	if err != nil {
		return "", fmt.Errorf("download %s: %w", Redact(location), err)
	}
	return path, nil
}

func (c *Cache) download(
	ctx context.Context, location, checksum string, progress func(done, total int64),
) (string, error) {
	if _, err := newHash(checksum); err != nil {
		return "", err
	}
	local, err := localPath(location)
	if err != nil {
		return "", err
	}
	path, found := c.cached(ctx, location, checksum)
	switch {
	case found:
		return path, nil
	case local != "":
		return local, verifyFile(ctx, local, checksum)
	case c.Offline:
		return "", ErrOffline
	}
	err = locked(ctx, c.Record(location), func() error {
		if path, found = c.cached(ctx, location, checksum); found {
			return nil
		}
		return Get(ctx, location, func(body io.Reader, length int64) (err error) {
			if length > MaxDownloadSize {
				return fmt.Errorf("it is over the limit of %d GiB", MaxDownloadSize>>30)
			}
			var done int64
			path, err = c.store(location, checksum, observedReader{body, func(n int) error {
				done += int64(n)
				if progress != nil {
					progress(done, max(length, 0))
				}
				return nil
			}})
			return err
		})
	})
	return path, err
}

// store names a file after its checksum. Where none was given, a record leads from the location to it.
func (c *Cache) store(location, checksum string, content io.Reader) (string, error) {
	var actual string
	err := writeWhole(c.Record(location)+".partial", func(w io.Writer) (path string, err error) {
		actual, err = check(io.TeeReader(limited(content, MaxDownloadSize), w), checksum)
		return c.file(actual), err
	})
	if err == nil && checksum == "" {
		err = renameio.WriteFile(c.Record(location), []byte(actual), 0o644)
	}
	return c.file(actual), err
}

func (c *Cache) cached(ctx context.Context, location, checksum string) (string, bool) {
	if checksum == "" {
		recorded, err := os.ReadFile(c.Record(location))
		checksum = string(recorded)
		if err != nil || checksum == "" {
			return "", false
		}
	}
	return c.file(checksum), verifyFile(ctx, c.file(checksum), checksum) == nil
}

func (c *Cache) file(checksum string) string {
	return filepath.Join(c.Dir, "files", strings.Replace(checksum, ":", "-", 1))
}

// Record is the file that leads from a location without a checksum to its download.
func (c *Cache) Record(location string) string {
	return filepath.Join(c.Dir, "files", "url-"+sum([]byte(location)))
}

// localPath is empty for a location on the network.
func localPath(location string) (string, error) {
	switch scheme, rest, isURL := strings.Cut(location, "://"); {
	case location == "":
		return "", errors.New("no URL or path is given")
	case !isURL:
		return location, nil
	case scheme == "file":
		return url.PathUnescape(rest)
	case scheme == "http" || scheme == "https":
		return "", nil
	}
	return "", errors.New("expected an http, https or file URL, or a path")
}

func verifyFile(ctx context.Context, path, checksum string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	if checksum != "" {
		_, err = check(observedReader{file, func(int) error { return ctx.Err() }}, checksum)
	}
	return errors.Join(err, file.Close())
}

// check reads content and returns its checksum, which must be the wanted one unless that is empty.
func check(content io.Reader, wanted string) (string, error) {
	digest, err := newHash(wanted)
	if err != nil {
		return "", err
	}
	if _, err := io.Copy(digest, content); err != nil {
		return "", err
	}
	actual := fmt.Sprintf("sha%d:%x", 8*digest.Size(), digest.Sum(nil))
	if wanted != "" && actual != wanted {
		return "", fmt.Errorf("its checksum is %s, not %s", actual, wanted)
	}
	return actual, nil
}

func newHash(checksum string) (hash.Hash, error) {
	algorithm, text, _ := strings.Cut(checksum, ":")
	switch value, err := hex.DecodeString(text); {
	case checksum == "" || err == nil && algorithm == "sha256" && len(value) == sha256.Size:
		return sha256.New(), nil
	case err == nil && algorithm == "sha512" && len(value) == sha512.Size:
		return sha512.New(), nil
	}
	return nil, fmt.Errorf("the checksum %q is neither sha256:HEX nor sha512:HEX", checksum)
}
