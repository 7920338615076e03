package bundle

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/google/go-containerregistry/pkg/v1/validate"

	"github.com/stackctl/stackctl/internal/source"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// got unwraps a result of the test's own set-up.
func got[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("want an error with %q, got %v", want, err)
	}
}

func startRegistry(t *testing.T) (host string, stop func()) {
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String(), server.Close
}

func written(t *testing.T, contents Contents) string {
	path := filepath.Join(t.TempDir(), "bundle.zip")
	must(t, Write(t.Context(), path, contents, func(string) {}))
	return path
}

func opened(t *testing.T, path string) *Bundle {
	bundle := got(Open(path))
	t.Cleanup(func() { must(t, bundle.Close()) })
	return bundle
}

func TestPushedImagesKeepTheirDigests(t *testing.T) {
	origin, stopOrigin := startRegistry(t)
	target, _ := startRegistry(t)
	var both v1.ImageIndex = empty.Index
	var amd v1.Image
	for _, arch := range []string{"arm64", "amd64"} {
		base := got(mutate.ConfigFile(empty.Image, &v1.ConfigFile{OS: "linux", Architecture: arch, RootFS: v1.RootFS{Type: "layers"}}))
		amd = got(mutate.AppendLayers(base, got(random.Layer(500, types.DockerLayer))))
		both = mutate.AppendManifests(both, mutate.IndexAddendum{Add: amd, Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: arch}}})
	}
	const tagged = "example.test/team/app:v1"
	pinned := tagged + "@" + got(both.Digest()).String()
	must(t, remote.WriteIndex(got(name.ParseReference(origin+"/"+tagged)), both))

	path := written(t, Contents{Images: []string{origin + "/" + tagged, origin + "/" + pinned}, Prefix: origin + "/", Arch: "amd64"})
	stopOrigin()
	for range 2 {
		must(t, opened(t, path).Push(t.Context(), target+"/site", false, func(string) {}))
	}

	must(t, validate.Index(got(remote.Index(got(name.ParseReference(target+"/site/"+pinned))))))
	if found := got(remote.Get(got(name.ParseReference(target + "/site/" + tagged)))); found.Digest != got(amd.Digest()) {
		t.Errorf("the tag leads to %s, not to the amd64 image", found.Digest)
	}
}

func TestAnImageOfAnotherPlatformIsRefusedHoweverItIsNamed(t *testing.T) {
	origin, _ := startRegistry(t)
	amd := got(mutate.ConfigFile(empty.Image, &v1.ConfigFile{OS: "linux", Architecture: "amd64", RootFS: v1.RootFS{Type: "layers"}}))
	index := mutate.AppendManifests(empty.Index, mutate.IndexAddendum{Add: amd})
	must(t, remote.Write(got(name.ParseReference(origin+"/app:single")), amd))
	must(t, remote.WriteIndex(got(name.ParseReference(origin+"/app:index")), index))
	for _, suffix := range []string{":single", ":index", "@" + got(amd.Digest()).String(), "@" + got(index.Digest()).String()} {
		images := []string{origin + "/app" + suffix}
		written(t, Contents{Images: images, Arch: "amd64"})
		err := Write(t.Context(), t.TempDir()+"/bundle.zip", Contents{Images: images, Arch: "arm64"}, func(string) {})
		wantError(t, err, "not built for linux/arm64")
	}
}

func TestABundleOutlastsLayersThatBreakOff(t *testing.T) {
	origin, _ := startRegistry(t)
	image := got(mutate.AppendLayers(empty.Image, got(random.Layer(3<<20, types.DockerLayer))))
	must(t, remote.Write(got(name.ParseReference(origin+"/app:v1")), image))
	inner := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: origin})
	var asked sync.Map
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, again := asked.LoadOrStore(r.URL.Path, true); again || !strings.Contains(r.URL.Path, "/blobs/") {
			inner.ServeHTTP(w, r)
			return
		}
		whole := httptest.NewRecorder()
		inner.ServeHTTP(whole, r)
		w.Header().Set("Content-Length", fmt.Sprint(whole.Body.Len()))
		_, _ = w.Write(whole.Body.Next(whole.Body.Len() / 2))
	}))
	defer front.Close()

	prefix := front.Listener.Addr().String() + "/"
	path := written(t, Contents{Images: []string{prefix + "app:v1"}, Prefix: prefix, Arch: "amd64"})
	target, _ := startRegistry(t)
	must(t, opened(t, path).Push(t.Context(), target, false, func(string) {}))
	must(t, validate.Image(got(remote.Image(got(name.ParseReference(target+"/app:v1"))))))
}

func TestAPushNeverFallsToDockerHub(t *testing.T) {
	for _, target := range []string{"registry/example.test/app:v1", "https://registry.test/app:v1"} {
		_, err := destination(target, nil)
		wantError(t, err, "expected a registry")
	}
}

func TestAllMissingImagesAreNamedAndNothingIsWritten(t *testing.T) {
	origin, _ := startRegistry(t)
	dir := t.TempDir()
	err := Write(t.Context(), dir+"/bundle.zip", Contents{Images: []string{origin + "/one:v1", origin + "/two:v1"}}, func(string) {})
	wantError(t, err, "/one:v1")
	wantError(t, err, "/two:v1")
	if left := got(os.ReadDir(dir)); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestUnpackVerifiesRepairsAndRefusesDownloads(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(file, []byte("the content"), 0o600))
	path, parent := written(t, Contents{Files: map[string]string{"files/a": file}}), t.TempDir()
	for range 2 {
		cache := got(opened(t, path).Unpack(t.Context(), parent))
		if text := string(got(os.ReadFile(cache.Dir + "/files/a"))); text != "the content" {
			t.Errorf("unpacked %q", text)
		}
		must(t, os.WriteFile(cache.Dir+"/files/a", []byte("damaged"), 0o600))
		if _, err := cache.Download(t.Context(), "http://127.0.0.1:0/other", "", nil); !errors.Is(err, source.ErrOffline) {
			t.Errorf("a download gave %v", err)
		}
	}

	whole := got(os.ReadFile(path))
	must(t, os.WriteFile(path, bytes.Replace(whole, []byte("the content"), []byte("THE content"), 1), 0o600))
	_, err := opened(t, path).Unpack(t.Context(), parent)
	wantError(t, err, "damaged at cache/files/a")
	must(t, os.WriteFile(path, whole[:len(whole)-30], 0o600))
	_, err = Open(path)
	wantError(t, err, "not a valid zip file")
}

// crafted is a bundle with one entry, which holds "x".
func crafted(header zip.FileHeader, format string) []byte {
	const sumOfX = "2d711642b726b04401627ca9fbac32f5c8530fb1903cc4db02258717921a4881"
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	got(io.WriteString(got(archive.CreateHeader(&header)), "x"))
	got(fmt.Fprintf(got(archive.CreateHeader(&zip.FileHeader{Name: indexName})), `{"format": %q, "entries": {%q: %q}}`, format, header.Name, sumOfX))
	got(0, archive.Close())
	return data.Bytes()
}

func readBytes(data []byte) (*Bundle, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	return read(archive)
}

func TestAForeignArchiveIsRefused(t *testing.T) {
	for want, data := range map[string][]byte{
		`"cache/../../x" leaves its folder`: crafted(zip.FileHeader{Name: "cache/../../x"}, format),
		`"/x" leaves its folder`:            crafted(zip.FileHeader{Name: "/x"}, format),
		"is compressed":                     crafted(zip.FileHeader{Name: "cache/x", Method: zip.Deflate}, format),
		"not named after its content":       crafted(zip.FileHeader{Name: "blobs/sha256/00"}, format),
		"its format is":                     crafted(zip.FileHeader{Name: "cache/x"}, "stackctl-bundle/v2"),
	} {
		_, err := readBytes(data)
		wantError(t, err, want)
	}
}

func FuzzUnpack(f *testing.F) {
	f.Add(crafted(zip.FileHeader{Name: "cache/files/x"}, format))
	f.Add(crafted(zip.FileHeader{Name: "cache/../../x"}, format))
	f.Fuzz(func(t *testing.T, data []byte) {
		bundle, err := readBytes(data)
		if err != nil {
			return
		}
		root := t.TempDir()
		cache, err := bundle.Unpack(t.Context(), root+"/a/b/c")
		if err != nil {
			return
		}
		must(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && (!entry.Type().IsRegular() || !strings.HasPrefix(path, cache.Dir+"/")) {
				t.Errorf("unpacked %s", path)
			}
			return err
		}))
	})
}
