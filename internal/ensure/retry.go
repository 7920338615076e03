package ensure

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// maxConflicts bounds the retries of a conflict. One with a Job that makes the same thing is
// over at the next look; one that lasts, such as a network segment in use, is the user's to fix.
const maxConflicts = 3

// Retry runs try until it succeeds, fails for good or the context ends. The error names the
// subject and keeps the last cause.
func Retry(ctx context.Context, progress Progress, subject string, try func() error) error {
	pause := backoff.NewExponentialBackOff()
	pause.InitialInterval, pause.MaxInterval = 100*time.Millisecond, 5*time.Second
	var last error
	conflicts := 0
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := try()
		if Status(err) == http.StatusConflict {
			conflicts++
		}
		if err == nil || ctx.Err() != nil {
			return struct{}{}, err
		}
		if !IsTransient(err) || conflicts > maxConflicts {
			return struct{}{}, backoff.Permanent(err)
		}
		last = err
		progress(fmt.Sprintf("waiting for %s: %v", subject, err))
		return struct{}{}, err
	}, backoff.WithBackOff(pause), backoff.WithMaxElapsedTime(0))
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil && last != nil:
		return fmt.Errorf("%s: %w; the last attempt said: %w", subject, err, last)
	default:
		return fmt.Errorf("%s: %w", subject, err)
	}
}

// judged is an error whose maker knows whether it will pass.
type judged struct {
	error
	transient bool
}

func (e judged) Unwrap() error { return e.error }

// Transient marks an error that waiting may cure.
func Transient(err error) error { return judged{err, true} }

// Permanent marks an error that waiting cannot cure, though it may look like a network's.
func Permanent(err error) error { return judged{err, false} }

// IsTransient reports whether waiting may cure err.
func IsTransient(err error) bool {
	var verdict judged
	var status *StatusError
	var network net.Error
	switch {
	case errors.As(err, &verdict):
		return verdict.transient
	case errors.As(err, &status):
		return status.Code >= http.StatusInternalServerError ||
			status.Code == http.StatusConflict || status.Code == http.StatusTooManyRequests
	case apierrors.IsForbidden(err), apierrors.IsUnauthorized(err):
		return false
	default:
		return errors.As(err, &network) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	}
}
