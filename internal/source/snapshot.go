package source

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
)

// Limits on one source. The largest pinned one has under 6,000 files and 40 MB.
const (
	maxSourceFiles = 50_000
	maxSourceFile  = 32 << 20
	maxSourceSize  = 512 << 20
)

// A snapshot is a source as one uncompressed zip file, which is never unpacked. Each entry's
// comment is its SHA-256, so the index alone proves the pin's digest and the index proves each file.
type snapshot struct {
	path    string
	archive *zip.ReadCloser
	entries map[string]*zip.File
}

func openSnapshot(path, digest string) (*snapshot, error) {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return nil, err
	}
	s := &snapshot{path, archive, map[string]*zip.File{}}
	sums := map[string]string{}
	for _, entry := range archive.File {
		s.entries[entry.Name], sums[entry.Name] = entry, entry.Comment
	}
	if len(sums) != len(archive.File) || digestOf(sums) != digest {
		return nil, errors.Join(fmt.Errorf("%s does not hold the pinned content", path), archive.Close())
	}
	return s, nil
}

func verifySnapshot(path, digest string) (err error) {
	s, err := openSnapshot(path, digest)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.archive.Close()) }()
	for name := range s.entries {
		if _, err := s.ReadFile(name); err != nil {
			return err
		}
	}
	return nil
}

func digestOf(sums map[string]string) string {
	var listing []byte
	for _, path := range slices.Sorted(maps.Keys(sums)) {
		listing = fmt.Appendf(listing, "%s  %s\n", sums[path], path)
	}
	return sum(listing)
}

func sum(data []byte) string {
	digest := sha256.Sum256(data)
	return hex.EncodeToString(digest[:])
}

// ReadFile implements fs.ReadFileFS.
func (s *snapshot) ReadFile(name string) ([]byte, error) {
	entry, ok := s.entries[name]
	if !ok {
		return fs.ReadFile(s.archive, name)
	}
	data := make([]byte, min(entry.UncompressedSize64, maxSourceFile))
	content, err := entry.OpenRaw()
	if err == nil {
		_, err = io.ReadFull(content, data)
	}
	if err != nil || sum(data) != entry.Comment ||
		entry.UncompressedSize64 != uint64(len(data)) || !entry.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is damaged at %s; stackctl fetch replaces it", s.path, name)
	}
	return data, nil
}

// Open implements fs.FS.
func (s *snapshot) Open(name string) (fs.File, error) {
	entry, ok := s.entries[name]
	if !ok {
		return s.archive.Open(name)
	}
	data, err := s.ReadFile(name)
	if err != nil {
		return nil, err
	}
	return openFile{bytes.NewReader(data), entry.FileInfo()}, nil
}

// Stat implements fs.StatFS, so that it does not read the file.
func (s *snapshot) Stat(name string) (fs.FileInfo, error) {
	if entry, ok := s.entries[name]; ok {
		return entry.FileInfo(), nil
	}
	return fs.Stat(s.archive, name)
}

type openFile struct {
	*bytes.Reader
	info fs.FileInfo
}

func (f openFile) Stat() (fs.FileInfo, error) { return f.info, nil }
func (openFile) Close() error                 { return nil }

type addFile func(path string, size int64, content io.Reader) error

// writeSnapshot stores the files that read adds, and fails unless they have the digest.
func writeSnapshot(w io.Writer, digest string, read func(addFile) error) error {
	archive, sums, total := zip.NewWriter(w), map[string]string{}, int64(0)
	err := read(func(path string, size int64, content io.Reader) error {
		total += size
		switch {
		case !fs.ValidPath(path):
			return fmt.Errorf("the entry %q leaves its folder", path)
		case sums[path] != "":
			return fmt.Errorf("the entry %q occurs twice", path)
		case size > maxSourceFile:
			return fmt.Errorf("%s is over the limit of %d MiB", path, maxSourceFile>>20)
		case total > maxSourceSize || len(sums) >= maxSourceFiles:
			return fmt.Errorf("the source is over the limit of %d MiB or %d files", maxSourceSize>>20, maxSourceFiles)
		}
		data, err := io.ReadAll(io.LimitReader(content, size))
		if err != nil {
			return fmt.Errorf("read %s: %w", path, err)
		}
		sums[path] = sum(data)
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: path, Comment: sums[path]})
		if err == nil {
			_, err = entry.Write(data)
		}
		return err
	})
	if err != nil {
		return err
	}
	if got := digestOf(sums); got != digest {
		return fmt.Errorf("its content has digest %s, not the pinned %s", got, digest)
	}
	return archive.Close()
}
