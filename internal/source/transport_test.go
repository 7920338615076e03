package source

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"
)

func throughTransport(url string) (int, []byte, error) {
	response, err := (&http.Client{Transport: Transport{}}).Get(url)
	if err != nil {
		return 0, nil, err
	}
	defer func() { _ = response.Body.Close() }()
	content, err := io.ReadAll(response.Body)
	return response.StatusCode, content, err
}

func TestASmallReplyIsNeverPiecedTogether(t *testing.T) {
	t.Parallel()
	url, _ := flaky(t, []byte("the second token"), status(429, "0"), cutShort([]byte("a first token")))
	if _, got, err := throughTransport(url); err != nil || string(got) != "the second token" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestARegistrysDemandForALoginReachesItsClient(t *testing.T) {
	url, requests := flaky(t, nil, status(401, "0"))
	if code, _, err := throughTransport(url); err != nil || code != 401 || requests.Load() != 1 {
		t.Errorf("%d requests ended with %d, %v", requests.Load(), code, err)
	}
}

func TestALargeReplyIsTakenUpWhereItBrokeOff(t *testing.T) {
	layer := make([]byte, 4*smallReply)
	_, _ = rand.NewChaCha8([32]byte{}).Read(layer)
	ranged := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Range") == "" {
			cutShort(layer)(w)
			return
		}
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(layer))
	}))
	defer ranged.Close()
	whole, _ := flaky(t, layer, cutShort(layer), status(503, "0"))
	for _, url := range []string{ranged.URL, whole} {
		if _, got, err := throughTransport(url); err != nil || !bytes.Equal(got, layer) {
			t.Errorf("got %d of %d bytes, %v", len(got), len(layer), err)
		}
	}

	gone, _ := flaky(t, nil, cutShort(layer), status(404, "0"))
	shorter, _ := flaky(t, []byte("less"), cutShort(layer))
	for _, url := range []string{gone, shorter} {
		if _, _, err := throughTransport(url); errors.Is(err, io.EOF) {
			t.Errorf("%v passes for the end", err)
		} else {
			wantError(t, err, "broke off after 2097152 bytes")
		}
	}
}
