package charts

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	fake "github.com/google/go-containerregistry/pkg/registry"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/registry"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/source"
)

func TestARepositoryIsReadAsHelmReadsIt(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	metadata := &chart.Metadata{APIVersion: "v2", Name: "app", Version: "1.0.0"}
	saved, err := chartutil.Save(&chart.Chart{Metadata: metadata}, t.TempDir())
	check(err)
	archive, err := os.ReadFile(saved)
	check(err)

	var entry string
	images := fake.New(fake.Logger(log.New(io.Discard, "", 0)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		digest := fmt.Sprintf("%x", sha256.Sum256(archive))
		switch {
		case r.URL.Path == "/index.yaml":
			_, _ = fmt.Fprintf(w, "entries: {app: [null, {version: 2.0.0}, {version: 0.1.0, urls: 7, created: never}, "+
				"{version: 1.0.0, %s}]}", strings.NewReplacer("HOST", r.Host, "DIGEST", digest).Replace(entry))
		case r.Method == http.MethodGet && (r.URL.Path == "/app.tgz" || strings.HasSuffix(r.URL.Path, digest)):
			w.Header().Set("Content-Encoding", "gzip")
			_, _ = w.Write(archive)
		default:
			images.ServeHTTP(w, r)
		}
	}))
	defer server.Close()
	pusher, err := registry.NewClient(registry.ClientOptPlainHTTP(), registry.ClientOptWriter(io.Discard))
	check(err)
	pushed, err := pusher.Push(archive, server.Listener.Addr().String()+"/app:1.0.0")
	check(err)

	for _, c := range []struct{ entry, version, failure string }{
		{"urls: [app.tgz], digest: DIGEST", "1.0.0", ""},
		{"urls: [app.tgz]", "", ""},
		{"urls: [app.tgz]", "2.0.0", "incomplete entry for app 2.0.0"},
		{"urls: ['oci://HOST/app:1.0.0'], digest: DIGEST", "^1", ""},
		{"urls: ['oci://HOST/app'], digest: '" + pushed.Manifest.Digest + "'", "1.0.0", ""},
		{"urls: ['oci://HOST/app:1.0.0'], digest: other", "1.0.0", "does not have the digest"},
	} {
		entry = c.entry
		location := config.Chart{Repo: server.URL, Name: "app", Version: c.version}
		name, err := Download(t.Context(), location, &source.Cache{Dir: t.TempDir()})
		got, _ := os.ReadFile(name)
		if c.failure == "" && !bytes.Equal(got, archive) || !strings.Contains(fmt.Sprint(err), c.failure) {
			t.Errorf("%s, version %q: got %d bytes and %v", c.entry, c.version, len(got), err)
		}
	}
}
