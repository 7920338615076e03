package kube

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes/scheme"
)

const (
	// outageLimit is how long one request outlasts a server that fails.
	outageLimit = 10 * time.Minute
	// attemptLimit is just above the API server's own limit for a request.
	attemptLimit = 70 * time.Second
	// warmUp is how long after an outage a refusal may only mean that authorisation is not loaded yet.
	warmUp = 10 * time.Second
	// A request that has failed for quietFor is reported, and then one at most every reportEvery.
	quietFor, reportEvery = 3 * time.Second, 30 * time.Second
)

type policyKey struct{}

type policy struct {
	patience     time.Duration
	skipWebhooks bool
	skipLimiter  bool
}

func policyOf(ctx context.Context) policy {
	if chosen, found := ctx.Value(policyKey{}).(policy); found {
		return chosen
	}
	return policy{patience: outageLimit}
}

// Patience limits how long the context's requests are retried.
func Patience(ctx context.Context, limit time.Duration) context.Context {
	return context.WithValue(ctx, policyKey{}, policy{patience: limit})
}

// Probing makes the context's requests report a webhook that is not listening, rather than wait for it.
func Probing(ctx context.Context) context.Context {
	return context.WithValue(ctx, policyKey{}, policy{patience: outageLimit, skipWebhooks: true})
}

// WebhookDown reports whether the API server could not reach a webhook.
func WebhookDown(err error) bool { return err != nil && mentionsDeadWebhook(err.Error()) }

func mentionsDeadWebhook(text string) bool {
	return strings.Contains(text, "failed calling webhook") || strings.Contains(text, "conversion webhook for")
}

// transport retries what may pass by itself, paces requests and holds writes back without the Lease.
type transport struct {
	next       http.RoundTripper
	plugin     *plugin
	limiter    *limiter
	lease      atomic.Pointer[Lease]
	lastOutage atomic.Int64
	onTrouble  atomic.Pointer[func(error)]
	lastReport atomic.Int64
}

// permanent matches what the server reports as its own fault, yet no retry can cure.
var permanent = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`denied the request|failed to create typed|database space exceeded|no space left|` +
		`too large|larger than max|cannot be handled as|cannot restore|unable to find api field|` +
		`invalid JSON patch|does not contain declared merge key|order in patch list`)
})

func newTransport(next http.RoundTripper) *transport {
	return &transport{next: next, limiter: newLimiter()}
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	rules := policyOf(ctx)
	start := time.Now()
	backoff := retryPauses()
	var last error
	for {
		response, body, err := t.attempt(request, rules)
		if ctx.Err() != nil && err != nil {
			return nil, stopped(ctx, last)
		}
		if !t.transient(response, body, err, rules) || time.Since(start) >= rules.patience {
			if err == nil {
				// The retries are over; client-go must not start its own.
				response.Header.Del("Retry-After")
			}
			return response, err
		}
		last = err
		if err == nil {
			last = failureOf(response, body)
		}
		if time.Since(start) > quietFor {
			t.report(last)
		}
		select {
		case <-time.After(backoff.Step()):
		case <-ctx.Done():
			return nil, stopped(ctx, last)
		}
	}
}

func failureOf(response *http.Response, body []byte) error {
	reply, _, _ := scheme.Codecs.UniversalDeserializer().Decode(body, nil, nil)
	if status, isStatus := reply.(*metav1.Status); isStatus {
		return fmt.Errorf("%s: %s", response.Status, status.Message)
	}
	return errors.New(response.Status)
}

// OnTrouble has report told, now and then, of a failure that is being retried.
func (c *Client) OnTrouble(report func(error)) { c.transport.onTrouble.Store(&report) }

func (t *transport) report(failure error) {
	last, report := t.lastReport.Load(), t.onTrouble.Load()
	due := report != nil && time.Since(time.Unix(0, last)) > reportEvery
	if due && t.lastReport.CompareAndSwap(last, time.Now().UnixNano()) {
		(*report)(failure)
	}
}

func retryPauses() wait.Backoff {
	return wait.Backoff{Duration: 50 * time.Millisecond, Factor: 1.6, Jitter: 0.2, Steps: 100, Cap: 2 * time.Second}
}

func stopped(ctx context.Context, last error) error {
	if last == nil {
		return context.Cause(ctx)
	}
	return fmt.Errorf("%w; the last attempt met: %w", context.Cause(ctx), last)
}

// attempt sends the request once. It reads the whole reply, so that one cut short is retried too.
func (t *transport) attempt(request *http.Request, rules policy) (response *http.Response, body []byte, err error) {
	ctx := request.Context()
	watch := request.URL.Query().Get("watch") == "true"
	if !watch && !rules.skipLimiter {
		done, err := t.limiter.enter(ctx)
		if err != nil {
			return nil, nil, err
		}
		defer func() { done(response != nil && response.StatusCode == http.StatusTooManyRequests) }()
		// This comes after the queue, which can be longer than the Lease.
		if request.Method != http.MethodGet {
			if err := t.awaitLease(ctx); err != nil {
				return nil, nil, err
			}
		}
	}
	if !watch {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, attemptLimit)
		defer cancel()
	}
	again := request.Clone(ctx)
	if request.GetBody != nil {
		if again.Body, err = request.GetBody(); err != nil {
			return nil, nil, err
		}
	}
	if response, err = t.next.RoundTrip(again); err != nil || (watch && response.StatusCode == http.StatusOK) {
		return response, nil, err
	}
	body, err = io.ReadAll(response.Body)
	if err = errors.Join(err, response.Body.Close()); err != nil {
		return nil, nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, body, nil
}

func (t *transport) transient(response *http.Response, body []byte, err error, rules policy) bool {
	if errors.Is(err, errPluginFailed) {
		return !errors.Is(err, errPluginGaveUp)
	}
	if err != nil {
		var untrusted *tls.CertificateVerificationError
		t.lastOutage.Store(time.Now().UnixNano())
		return !errors.As(err, &untrusted) && !errors.Is(err, ErrLeaseLost)
	}
	code := response.StatusCode
	if code < http.StatusBadRequest || permanent().Match(body) {
		return false
	}
	if mentionsDeadWebhook(string(body)) {
		return !rules.skipWebhooks
	}
	if code >= http.StatusBadGateway {
		// Behind a load balancer, this is how a restart looks.
		t.lastOutage.Store(time.Now().UnixNano())
	}
	if slices.Contains([]int{http.StatusUnauthorized, http.StatusForbidden}, code) {
		return t.warmingUp()
	}
	return code == http.StatusTooManyRequests || code >= http.StatusInternalServerError
}

func (t *transport) warmingUp() bool { return time.Since(time.Unix(0, t.lastOutage.Load())) < warmUp }

func (t *transport) awaitLease(ctx context.Context) error {
	var err error
	if lease := t.lease.Load(); lease != nil {
		err = lease.awaitValid(ctx)
	}
	// A Lease that is lost for want of credentials is only the effect.
	return cmp.Or(t.plugin.gaveUp(), err)
}
