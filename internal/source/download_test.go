package source

import (
	"context"
	"crypto/sha512"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
)

const image = "a guest image"

func wantImage(t *testing.T, cache *Cache, location, checksum string) string {
	t.Helper()
	path, err := cache.Download(t.Context(), location, checksum, nil)
	must(t, err)
	if data, err := os.ReadFile(path); err != nil || string(data) != image {
		t.Fatalf("got %q, %v", data, err)
	}
	return path
}

func TestACachedFileNeedsNoNetworkUnlessItIsDamaged(t *testing.T) {
	for _, checksum := range []string{"", "sha256:" + sum([]byte(image)), fmt.Sprintf("sha512:%X", sha512.Sum512([]byte(image)))} {
		url, requests := serve(t, []byte(image))
		cache := &Cache{Dir: t.TempDir()}
		path := wantImage(t, cache, url, checksum)
		offline := &Cache{Dir: cache.Dir, Offline: true}
		wantImage(t, offline, url, checksum)

		must(t, os.WriteFile(path, []byte("damaged"), 0o600))
		if _, err := offline.Download(t.Context(), url, checksum, nil); !errors.Is(err, ErrOffline) {
			t.Errorf("offline with a damaged file: got %v", err)
		}
		wantImage(t, cache, url, checksum)
		if requests.Load() != 2 {
			t.Errorf("%d downloads, want the first and the repair", requests.Load())
		}
	}
}

func TestABadDownloadNeverEntersTheCache(t *testing.T) {
	var cut atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/short":
			if cut.Swap(true) {
				w.WriteHeader(http.StatusGone)
			}
			w.Header().Set("Content-Length", "1000")
		case "/huge":
			w.Header().Set("Content-Length", fmt.Sprint(MaxDownloadSize+1))
		case "/absent":
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = w.Write([]byte(image))
	}))
	defer server.Close()
	for _, test := range []struct{ path, checksum, want string }{
		{"/short", "", "410 Gone (attempt 2)"},
		{"/huge", "", "over the limit"},
		{"/absent", "", "404"},
		{"/altered", "sha256:" + sum(nil), "its checksum is"},
		{"/any", "sha256:../../x", "neither sha256:HEX"},
	} {
		cache := &Cache{Dir: t.TempDir()}
		_, err := cache.Download(t.Context(), strings.Replace(server.URL, "//", "//u:planted@", 1)+test.path+"?token=planted", test.checksum, nil)
		wantError(t, err, test.want)
		if strings.Contains(fmt.Sprint(err), "planted") {
			t.Errorf("the error shows credentials: %v", err)
		}
		wantEmpty(t, cache)
	}
}

func TestProgressIsReportedAndCancellingLeavesNothing(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", "1000")
		_, _ = w.Write([]byte(image))
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}))
	defer server.Close()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	cache := &Cache{Dir: t.TempDir()}
	_, err := cache.Download(ctx, server.URL, "", func(done, total int64) {
		if done == int64(len(image)) && total == 1000 {
			cancel()
		}
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	wantEmpty(t, cache)
}

func TestLocalFilesAreVerifiedToo(t *testing.T) {
	path := t.TempDir() + "/an image"
	must(t, os.WriteFile(path, []byte(image), 0o600))
	cache := &Cache{Dir: t.TempDir()}
	for _, location := range []string{path, "file://" + strings.ReplaceAll(path, " ", "%20")} {
		wantImage(t, cache, location, "sha256:"+sum([]byte(image)))
		_, err := cache.Download(t.Context(), location, "sha256:"+sum(nil), nil)
		wantError(t, err, "its checksum is")
	}
}
