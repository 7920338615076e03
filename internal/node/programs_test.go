package node

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/source"
	"github.com/stackctl/stackctl/stack/spec"
)

type tables fstest.MapFS

func (t tables) FS(context.Context, source.ID) (fs.FS, error) { return fstest.MapFS(t), nil }

func (tables) Digest(source.ID) string { return "" }

func tarball(modes map[string]int64) []byte {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	for name, mode := range modes {
		must(0, archive.WriteHeader(&tar.Header{Name: name, Mode: mode, Size: int64(len(name))}))
		must(archive.Write([]byte(name)))
	}
	must(0, archive.Close())
	must(0, zipped.Close())
	return packed.Bytes()
}

func TestProgramsAreDownloadedCheckedAndUnpacked(t *testing.T) {
	containerd := tarball(map[string]int64{"bin/containerd": 0o755, "../../ctr": 0o755, "README.md": 0o644})
	publisher := httptest.NewServer(http.FileServerFS(fstest.MapFS{
		"containerd/containerd/releases/download/v2.3.4/containerd-2.3.4-linux-arm64.tar.gz": {Data: containerd},
		"opencontainers/runc/releases/download/v1.4.2/runc.arm64":                            {Data: []byte("tampered")},
		"release/v1.34.99/bin/linux/arm64/kubelet":                                           {Data: []byte("newer than the table")},
		"release/v1.34.99/bin/linux/arm64/kubelet.sha256":                                    {Data: []byte(hash([]byte("newer than the table")))},
	}))
	defer publisher.Close()
	table := func(variable, version string, content []byte) *fstest.MapFile {
		return &fstest.MapFile{Data: fmt.Appendf(nil, "other: [1]\n%s: {arm64: {%s: %s}}", variable, version, hash(content))}
	}
	env := &spec.Env{
		Config:  parse(oneNode + fmt.Sprintf("kubernetes: {version: 1.34.99}\nhost: {mirrors: {'https://github.com': %q, 'https://dl.k8s.io/': %[1]q}}", publisher.URL)),
		Outside: spec.Outside{Download: (&source.Cache{Dir: t.TempDir()}).Download},
		Sources: tables{
			"roles/containerd/defaults/main.yml": table("containerd_archive_checksums", "2.3.1", containerd),
			"roles/runc/defaults/main.yml":       table("runc_checksums", "v1.4.2", []byte("genuine")),
			"roles/kubelet/defaults/main.yml":    table("kubelet_checksums", "1.34.9", nil),
		},
	}
	got := map[string]string{}
	unpack := func(name string) error {
		return programOf(env.Config, name, "arm64").unpack(t.Context(), env, func(path string, _ int64, content io.Reader) error {
			got[path] = string(must(io.ReadAll(content)))
			return nil
		})
	}
	// Only the genuine 2.3.4 passes, but a file of the version in the table needs no checksum.
	expectMentions(t, fmt.Sprint(unpack("containerd")), "not sha256:a985fbb7")
	local := filepath.Join(t.TempDir(), "containerd.tar.gz")
	must(0, os.WriteFile(local, containerd, 0o600))
	env.Config.Host.Files = map[string]config.ProgramFile{"containerd": {Path: local}}
	must(0, unpack("containerd"))
	must(0, unpack("kubelet"))
	expectMentions(t, fmt.Sprint(unpack("runc")), "its checksum is")
	want := map[string]string{"/usr/local/bin/containerd": "bin/containerd", "/usr/local/bin/ctr": "../../ctr", "/usr/local/bin/kubelet": "newer than the table"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
