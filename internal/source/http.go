package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/stackctl/stackctl/internal/redact/pattern"
)

const stallTimeout = time.Minute

var errStalled = errors.New("the server sent nothing")

// Get hands the body at address to use, with its length or -1. After a passing failure it starts again.
func Get(ctx context.Context, address string, use func(body io.Reader, length int64) error) error {
	return retried(ctx, func() error { return get(ctx, address, use) })
}

func get(ctx context.Context, address string, use func(body io.Reader, length int64) error) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return errors.New("the URL is not valid")
	}
	request.Header.Set("User-Agent", "stackctl/download")
	// Left to itself, net/http would unpack a .gz file that the server labels as an encoding.
	request.Header.Set("Accept-Encoding", "identity")
	response, err := send(request, http.DefaultClient.Do)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return refused(response)
	}
	return use(response.Body, response.ContentLength)
}

// send is one attempt. It fails if the server is busy, and gives up on one that goes silent.
func send(request *http.Request, do func(*http.Request) (*http.Response, error)) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	stall := time.AfterFunc(stallTimeout, func() { cancel(fmt.Errorf("%w for %s", errStalled, stallTimeout)) })
	end := func() {
		stall.Stop()
		cancel(nil)
	}
	response, err := do(request.WithContext(ctx))
	if err != nil {
		end()
		return nil, unanswered(withoutURL(err))
	}
	raw := response.Body
	response.Body = body{
		observedReader{fragileReader{raw}, func(int) error { stall.Reset(stallTimeout); return nil }},
		func() error { defer end(); return raw.Close() },
	}
	if busy(response.StatusCode) {
		_ = response.Body.Close()
		return nil, refused(response)
	}
	return response, nil
}

type body struct {
	io.Reader
	close func() error
}

func (b body) Close() error { return b.close() }

// Redact returns a URL without the parts that may hold credentials. A path is left as it is.
func Redact(address string) string { return pattern.BareURL(address) }

// withoutURL drops the URL that net/http quotes in its errors.
func withoutURL(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}

// observedReader reports the size of each read, and stops if told to.
type observedReader struct {
	io.Reader
	observe func(n int) error
}

func (r observedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if stop := r.observe(n); stop != nil {
		return n, stop
	}
	return n, err
}

// limited fails beyond its limit, where io.LimitReader would pretend that the input ends.
func limited(r io.Reader, limit int64) io.Reader {
	var done int64
	return observedReader{r, func(n int) error {
		done += int64(n)
		if done > limit {
			return fmt.Errorf("it is over the limit of %d MiB", limit>>20)
		}
		return nil
	}}
}
