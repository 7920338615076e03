package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const stallTimeout = time.Minute

var errStalled = errors.New("the server sent nothing")

// Get hands the body at address to use, with its length or -1. After a passing failure it starts again.
func Get(ctx context.Context, address string, use func(body io.Reader, length int64) error) error {
	return retried(ctx, func() error { return get(ctx, address, use) })
}

// get is one attempt. It gives up on a server that goes silent.
func get(ctx context.Context, address string, use func(body io.Reader, length int64) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallTimeout, func() { cancel(fmt.Errorf("%w for %s", errStalled, stallTimeout)) })
	defer stall.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return errors.New("the URL is not valid")
	}
	request.Header.Set("User-Agent", "stackctl/download")
	// Left to itself, net/http would unpack a .gz file that the server labels as an encoding.
	request.Header.Set("Accept-Encoding", "identity")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return unanswered(withoutURL(err))
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return refused(response)
	}
	return use(observedReader{fragileReader{response.Body}, func(int) error {
		stall.Reset(stallTimeout)
		return nil
	}}, response.ContentLength)
}

// Redact returns a URL without the parts that may hold credentials. A path is left as it is.
func Redact(address string) string {
	scheme, rest, isURL := strings.Cut(address, "://")
	if !isURL {
		return address
	}
	rest, _, _ = strings.Cut(rest[strings.LastIndex(rest, "@")+1:], "?")
	return scheme + "://" + rest
}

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
		if done += int64(n); done > limit {
			return fmt.Errorf("it is over the limit of %d MiB", limit>>20)
		}
		return nil
	}}
}
