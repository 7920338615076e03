package source

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	maxAttempts = 5
	firstPause  = time.Second
	// longestPause is the most that a server may ask for. A limit that lasts longer is better reported.
	longestPause = 2 * time.Minute
)

// passing is a failure that another attempt may not meet.
type passing struct {
	error
	// pause is the server's wish, or nil.
	pause error
}

func (p passing) Unwrap() []error {
	if p.pause == nil {
		return []error{p.error}
	}
	return []error{p.error, p.pause}
}

// retried repeats a download, from its start, while it fails in passing.
func retried(ctx context.Context, download func() error) error {
	pause := backoff.NewExponentialBackOff()
	pause.InitialInterval, pause.Multiplier = firstPause, 2
	attempts := 0
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		attempts++
		err := download()
		if _, again := errors.AsType[passing](err); err != nil && !again {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(pause), backoff.WithMaxTries(maxAttempts), backoff.WithMaxElapsedTime(0))
	if err != nil && attempts > 1 {
		return fmt.Errorf("%w (attempt %d)", err, attempts)
	}
	return err
}

// unanswered judges a request that got no answer. An unknown name, a bad certificate or a bad URL stays so.
func unanswered(err error) error {
	name, lookedUp := errors.AsType[*net.DNSError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, network := errors.AsType[net.Error](err)
	hungUp := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	if lookedUp && name.IsNotFound || untrusted || !network && !hungUp && !errors.Is(err, errStalled) {
		return err
	}
	return passing{error: err}
}

func busy(code int) bool {
	return code == http.StatusRequestTimeout || code == http.StatusTooManyRequests ||
		code >= http.StatusInternalServerError
}

// refused judges an answer other than 200.
func refused(response *http.Response) error {
	err := fmt.Errorf("the server answered %s", response.Status)
	if !busy(response.StatusCode) {
		return err
	}
	pause, asked := retryAfter(response.Header.Get("Retry-After"))
	switch {
	case !asked:
		return passing{error: err}
	case pause > longestPause:
		return fmt.Errorf("%w, and asks to be left alone for %s", err, pause.Round(time.Second))
	}
	return passing{err, &backoff.RetryAfterError{Duration: pause}}
}

// retryAfter reads a number of seconds or a date.
func retryAfter(header string) (time.Duration, bool) {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	date, err := http.ParseTime(header)
	return max(time.Until(date), 0), err == nil
}

// fragileReader marks the failures of a reply's body as passing.
type fragileReader struct{ io.Reader }

func (r fragileReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = passing{error: err}
	}
	return n, err
}
