package source

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// flaky answers with each fault in turn, and then with body.
func flaky(t *testing.T, body []byte, faults ...func(http.ResponseWriter)) (string, *atomic.Int32) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if i := int(requests.Add(1)) - 1; i < len(faults) {
			faults[i](w)
			return
		}
		_, _ = w.Write(body)
	}))
	t.Cleanup(server.Close)
	return server.URL, &requests
}

func status(code int, retryAfter string) func(http.ResponseWriter) {
	return func(w http.ResponseWriter) {
		w.Header().Set("Retry-After", retryAfter)
		w.WriteHeader(code)
	}
}

func cutShort(body []byte) func(http.ResponseWriter) {
	return func(w http.ResponseWriter) {
		w.Header().Set("Content-Length", fmt.Sprint(len(body)))
		_, _ = w.Write(body[:len(body)/2])
	}
}

func TestAFileOutlastsPassingFaults(t *testing.T) {
	t.Parallel()
	hangUp := func(http.ResponseWriter) { panic(http.ErrAbortHandler) }
	url, _ := flaky(t, []byte(image), hangUp, status(429, "0"), cutShort([]byte(image)), status(408, "0"))
	wantImage(t, &Cache{Dir: t.TempDir()}, url, "")
}

func TestASourceOutlastsPassingFaults(t *testing.T) {
	t.Parallel()
	archive := tarball(t, chartPath, chartText)
	url, _ := flaky(t, archive, status(502, "0"), cutShort(archive))
	_, err := (&Cache{Dir: t.TempDir()}).files(t.Context(), testPin(url, "abc"))
	must(t, err)
}

func TestAFaultThatLastsEndsADownload(t *testing.T) {
	for _, test := range []struct {
		fault    func(http.ResponseWriter)
		requests int32
		want     string
	}{
		{status(503, "0"), 5, "503 Service Unavailable (attempt 5)"},
		{status(404, "0"), 1, "404 Not Found"},
		{status(429, "3600"), 1, "left alone for 1h0m0s"},
	} {
		url, requests := flaky(t, nil, test.fault, test.fault, test.fault, test.fault, test.fault)
		_, err := (&Cache{Dir: t.TempDir()}).Download(t.Context(), url, "", nil)
		if wantError(t, err, test.want); requests.Load() != test.requests {
			t.Errorf("%s: %d requests", test.want, requests.Load())
		}
	}
}

func TestThePauseIsTheOneThatTheServerAsksFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		asked := []string{"40", start.Add(100 * time.Second).UTC().Format(http.TimeFormat), "60"}
		ctx, cancel := context.WithTimeout(t.Context(), 130*time.Second)
		defer cancel()
		var at []time.Duration
		err := retried(ctx, func() error {
			at = append(at, time.Since(start))
			return refused(&http.Response{StatusCode: 429, Header: http.Header{"Retry-After": {asked[len(at)-1]}}})
		})
		if fmt.Sprint(at) != "[0s 40s 1m40s]" || !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("attempts at %v ended with %v", at, err)
		}
	})
}
