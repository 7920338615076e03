package kube

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"k8s.io/client-go/rest"
)

const (
	// pluginTries failures in a row end the run. The pauses between them double, and add up to 7.5 s.
	pluginTries      = 5
	firstPluginPause = 500 * time.Millisecond
)

var (
	errPluginFailed = errors.New("the kubeconfig's credential plugin failed")
	errPluginGaveUp = errors.New("no credentials")
)

// plugin paces a kubeconfig's credential plugin, and gives up on it. client-go alone launches it anew for
// every request while it fails, and after every 401.
type plugin struct {
	next http.RoundTripper
	// warmingUp says that a 401 may be the fault of a server that has just started.
	warmingUp func() bool
	// turn is held while a request gets its credentials and, after a failure, until it has its answer.
	turn chan struct{}

	mu       sync.Mutex
	failures int
	failedAt time.Time
	last     error
}

type hasCredentialsKey struct{}

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

// belowPlugin is reached only by requests that have got their credentials.
func belowPlugin(next http.RoundTripper) http.RoundTripper {
	return roundTripFunc(func(request *http.Request) (*http.Response, error) {
		request.Context().Value(hasCredentialsKey{}).(func())()
		return next.RoundTrip(request)
	})
}

// transportFor connects as the config says, with its credential plugin paced.
func transportFor(config *rest.Config) (*transport, error) {
	if config.ExecProvider == nil {
		plain, err := rest.TransportFor(config)
		return newTransport(plain), err
	}
	config = rest.CopyConfig(config)
	config.Wrap(belowPlugin)
	plain, err := rest.TransportFor(config)
	return newPluginTransport(plain), err
}

func newPluginTransport(next http.RoundTripper) *transport {
	paced := &plugin{next: next, turn: make(chan struct{}, 1)}
	t := newTransport(paced)
	t.plugin, paced.warmingUp = paced, t.warmingUp
	return t
}

func (p *plugin) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	select {
	case p.turn <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	pass := sync.OnceFunc(func() { <-p.turn })
	defer pass()
	failures, err := p.awaitNextTry(ctx)
	if err != nil {
		return nil, err
	}
	hasCredentials := false
	ctx = context.WithValue(ctx, hasCredentialsKey{}, func() {
		hasCredentials = true
		if failures == 0 {
			pass()
		}
	})
	response, err := p.next.RoundTrip(request.WithContext(ctx))
	switch {
	case err != nil && !hasCredentials:
		// client-go goes on to quote an answer that it cannot decode, token and all.
		reason, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "getting credentials: "), " in '")
		return nil, p.fail(failures, reason)
	case err == nil && p.turnedDown(request, response):
		_ = response.Body.Close()
		return nil, p.fail(failures, "the API server answers its credentials with 401 Unauthorized")
	case failures > 0:
		p.mu.Lock()
		defer p.mu.Unlock()
		p.failures = 0
	}
	return response, err
}

// turnedDown leaves out the answers that the API server only passes on from a Service.
func (p *plugin) turnedDown(request *http.Request, response *http.Response) bool {
	return response.StatusCode == http.StatusUnauthorized && !p.warmingUp() &&
		!strings.HasSuffix(request.URL.Path, "/proxy/")
}

func (p *plugin) awaitNextTry(ctx context.Context) (failures int, err error) {
	p.mu.Lock()
	failures, failedAt := p.failures, p.failedAt
	p.mu.Unlock()
	if failures == 0 || failures >= pluginTries {
		return failures, p.gaveUp()
	}
	return failures, pause(ctx, time.Until(failedAt.Add(firstPluginPause<<(failures-1))))
}

// fail counts the requests that were under way together, and so saw the same number before, as one failure.
func (p *plugin) fail(before int, reason string) error {
	failure := fmt.Errorf("%w: %s", errPluginFailed, reason)
	p.mu.Lock()
	if p.failures == before {
		p.failures, p.failedAt, p.last = before+1, time.Now(), failure
	}
	p.mu.Unlock()
	if err := p.gaveUp(); err != nil {
		return err
	}
	return failure
}

// gaveUp returns the last failure once the plugin is launched no more. A config without a plugin has a nil one.
func (p *plugin) gaveUp() error {
	if p == nil {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.failures < pluginTries {
		return nil
	}
	return fmt.Errorf("%w after %d tries: %w", errPluginGaveUp, pluginTries, p.last)
}
