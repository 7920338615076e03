package source

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"golang.org/x/sync/errgroup"
)

const (
	chartPath = "charts/a/Chart.yaml"
	chartText = "name: the-pinned-chart\n"
)

func testPin(repository, commit string) pin {
	return pin{"test", repository, commit, []string{"charts"}, digestOf(map[string]string{chartPath: sum([]byte(chartText))})}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("want an error with %q, got %v", want, err)
	}
}

// tarball packs pairs of path and text.
func tarball(t testing.TB, files ...string) []byte {
	var data bytes.Buffer
	packed := gzip.NewWriter(&data)
	archive := tar.NewWriter(packed)
	for i := 0; i < len(files); i += 2 {
		must(t, archive.WriteHeader(&tar.Header{Name: "repo-abc/" + files[i], Size: int64(len(files[i+1]))}))
		_, err := io.WriteString(archive, files[i+1])
		must(t, err)
	}
	must(t, errors.Join(archive.Close(), packed.Close()))
	return data.Bytes()
}

// serve answers every request with body, and counts them.
func serve(t *testing.T, body []byte) (string, *atomic.Int32) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		_, _ = w.Write(body)
	}))
	t.Cleanup(server.Close)
	return server.URL, &requests
}

func wantEmpty(t *testing.T, cache *Cache) {
	t.Helper()
	files, err := filepath.Glob(cache.Dir + "/*/*")
	must(t, err)
	for _, file := range files {
		if !strings.HasSuffix(file, ".lock") {
			t.Errorf("%s entered the cache", file)
		}
	}
}

func TestCachesThatShareAFolderDownloadOnce(t *testing.T) {
	url, requests := serve(t, tarball(t, "README", "not kept", chartPath, chartText))
	dir := t.TempDir()
	var group errgroup.Group
	for range 4 {
		group.Go(func() error {
			files, err := (&Cache{Dir: dir}).files(t.Context(), testPin(url, "abc"))
			if err != nil {
				return err
			}
			return fstest.TestFS(files, chartPath)
		})
	}
	must(t, group.Wait())
	if requests.Load() != 1 {
		t.Errorf("%d downloads", requests.Load())
	}
}

func TestABadArchiveNeverEntersTheCache(t *testing.T) {
	good := tarball(t, chartPath, chartText)
	for want, body := range map[string][]byte{
		"unexpected EOF":    good[:len(good)/2],
		"invalid header":    []byte("<html>please log in</html>"),
		"not the pinned":    tarball(t, chartPath, "name: altered\n"),
		"leaves its folder": tarball(t, chartPath, chartText, "charts/../../x", "x"),
		"occurs twice":      tarball(t, chartPath, "name: altered\n", chartPath, chartText),
		"over the limit":    tarball(t, "charts/big", strings.Repeat("0", maxSourceFile+1)),
	} {
		url, _ := serve(t, body)
		cache := &Cache{Dir: t.TempDir()}
		wantError(t, cache.fetch(t.Context(), testPin(url, "abc")), want)
		wantEmpty(t, cache)
	}
}

func TestNoDamageIsUsedSilentlyAndFetchRepairsIt(t *testing.T) {
	url, _ := serve(t, tarball(t, chartPath, chartText))
	p, cache := testPin(url, "abc"), &Cache{Dir: t.TempDir()}
	must(t, cache.fetch(t.Context(), p))
	intact, err := os.ReadFile(cache.path(p))
	must(t, err)

	for i := range intact {
		damaged := bytes.Clone(intact)
		damaged[i] ^= 0x11
		must(t, os.WriteFile(cache.path(p), damaged, 0o600))
		if files, err := openSnapshot(cache.path(p), p.digest); err == nil {
			if text, err := fs.ReadFile(files, chartPath); err == nil && string(text) != chartText {
				t.Errorf("with byte %d damaged, read %q", i, text)
			}
			must(t, files.archive.Close())
		}
	}

	must(t, os.WriteFile(cache.path(p), bytes.Replace(intact, []byte("pinned"), []byte("edited"), 1), 0o600))
	files, err := cache.files(t.Context(), p)
	must(t, err)
	_, err = files.Open(chartPath)
	wantError(t, err, "stackctl fetch replaces it")
	must(t, cache.fetch(t.Context(), p))
	files, err = cache.files(t.Context(), p)
	must(t, err)
	must(t, fstest.TestFS(files, chartPath))
}

func TestMirrorsOfEveryKindGiveThePinnedCommit(t *testing.T) {
	root := t.TempDir()
	git := func(args ...string) string {
		command := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.test"}, args...)...)
		command.Dir, command.Env = root+"/work", []string{"PATH=" + os.Getenv("PATH")}
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("git %v: %v: %s", args, err, output)
		}
		return strings.TrimSpace(string(output))
	}
	must(t, os.CopyFS(root+"/work", fstest.MapFS{chartPath: {Data: []byte(chartText)}}))
	git("init")
	git("add", ".")
	git("commit", "-m", "pinned")
	p := testPin("https://example.test/repo", git("rev-parse", "HEAD"))
	git("mv", "charts", "moved")
	git("commit", "-m", "later")
	git("clone", "--bare", ".", "../bare")
	git("clone", "--bare", "-c", "uploadpack.allowAnySHA1InWant=true", ".", "../by-commit")
	server := httptest.NewServer(&cgi.Handler{Path: git("--exec-path") + "/git-http-backend", Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"}, Stderr: io.Discard})
	defer server.Close()
	t.Setenv("PATH", "")

	fetch := func(location string, p pin) error {
		return (&Cache{Dir: t.TempDir(), Mirrors: map[string]string{p.repository + ".git": location}}).fetch(t.Context(), p)
	}
	for _, location := range []string{root + "/work", root + "/bare", "file://" + root + "/bare", server.URL + "/bare", server.URL + "/by-commit"} {
		must(t, fetch(location, p))
	}
	err := fetch(strings.Replace(server.URL, "//", "//user:planted@", 1)+"/absent", p)
	if err == nil || strings.Contains(err.Error(), "planted") {
		t.Errorf("an absent repository: got %v", err)
	}
	p.digest = sum(nil)
	wantError(t, fetch(root+"/bare", p), "not the pinned")
}

func TestAMirrorOfAnUnpinnedRepositoryIsRefused(t *testing.T) {
	must(t, CheckMirrors(map[string]string{Repository(Atmosphere) + ".git": "x"}))
	wantError(t, CheckMirrors(map[string]string{Repository(Atmosphere) + "e": "x"}), "not a pinned repository")
}

func FuzzTarball(f *testing.F) {
	plain, err := gzip.NewReader(bytes.NewReader(tarball(f, "README", "x", chartPath, chartText, "charts/"+strings.Repeat("long/", 60)+"../x", "x")))
	must(f, err)
	seed, err := io.ReadAll(plain)
	must(f, err)
	f.Add(seed)
	f.Add(seed[:2048])
	f.Fuzz(func(t *testing.T, data []byte) {
		var snapshot bytes.Buffer
		p := testPin("", "")
		err := writeSnapshot(&snapshot, p.digest, func(add addFile) error { return readTar(bytes.NewReader(data), p, add) })
		if err == nil && !bytes.Contains(snapshot.Bytes(), []byte(chartText)) {
			t.Error("accepted an archive without the pinned content")
		}
	})
}
