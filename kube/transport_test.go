package kube

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"
)

// wire stands for the connection below the transport.
type wire func(*http.Request) (*http.Response, error)

func (w wire) RoundTrip(request *http.Request) (*http.Response, error) { return w(request) }

func replying(code int, message string) wire {
	return func(*http.Request) (*http.Response, error) {
		body := `{"apiVersion":"v1","kind":"Status","message":"` + message + `"}`
		return &http.Response{StatusCode: code, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body))}, nil
	}
}

func failing(err error) wire { return func(*http.Request) (*http.Response, error) { return nil, err } }

func silent(request *http.Request) (*http.Response, error) {
	<-request.Context().Done()
	return nil, request.Context().Err()
}

func cutShort(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(iotest.ErrReader(io.ErrUnexpectedEOF))}, nil
}

func send(ctx context.Context, through *transport) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "/api", strings.NewReader("the object"))
	if err != nil {
		return nil, err
	}
	return through.RoundTrip(request)
}

func TestOnlyWhatMayPassIsRetried(t *testing.T) {
	refused, forbidden := failing(syscall.ECONNREFUSED), replying(403, "forbidden")
	for name, c := range map[string]struct {
		first    []wire
		succeeds bool
	}{
		"429 and 5xx":                      {[]wire{replying(429, ""), replying(500, ""), replying(503, ""), replying(504, "")}, true},
		"no reply, or half of one":         {[]wire{refused, silent, cutShort}, true},
		"a webhook that is not listening":  {[]wire{replying(500, "failed calling webhook")}, true},
		"a refusal just after a restart":   {[]wire{refused, forbidden}, true},
		"the same, behind a load balancer": {[]wire{replying(502, ""), forbidden}, true},
		"any other refusal":                {[]wire{forbidden}, false},
		"a conflict":                       {[]wire{replying(409, "")}, false},
		"a denial":                         {[]wire{replying(500, "admission webhook denied the request")}, false},
		"a full disk":                      {[]wire{replying(500, "mvcc: database space exceeded")}, false},
		"another cluster's certificate":    {[]wire{failing(&tls.CertificateVerificationError{})}, false},
	} {
		synctest.Test(t, func(t *testing.T) {
			replies := append(c.first, replying(http.StatusCreated, ""))
			response, err := send(t.Context(), newTransport(wire(func(request *http.Request) (*http.Response, error) {
				if body, _ := io.ReadAll(request.Body); string(body) != "the object" {
					t.Errorf("%s: an attempt sent %q", name, body)
				}
				reply := replies[0]
				replies = replies[1:]
				return reply(request)
			})))
			if got := err == nil && response.StatusCode == http.StatusCreated; got != c.succeeds {
				t.Errorf("%s: succeeded: %t, want %t", name, got, c.succeeds)
			}
		})
	}
}

func TestAnEndlessFailureIsReportedAndKeepsItsCause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := &Client{transport: newTransport(replying(503, "etcd is away"))}
		var reports []error
		client.OnTrouble(func(failure error) { reports = append(reports, failure) })
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
		defer cancel()
		if _, err := send(ctx, client.transport); !errors.Is(err, context.DeadlineExceeded) || !strings.Contains(err.Error(), "etcd is away") {
			t.Errorf("got %v", err)
		}
		if len(reports) != 4 {
			t.Errorf("two minutes gave the reports %v, want four", reports)
		}
		if response, err := send(t.Context(), client.transport); err != nil || response.StatusCode != 503 {
			t.Errorf("with no deadline it ended in %v, %v", response, err)
		}
	})
}

func TestAWriteThatQueuedBeyondTheLeaseIsNotSent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		through, lease := newTransport(replying(http.StatusCreated, "")), &Lease{}
		lease.renewed.Store(new(time.Now()))
		through.lease.Store(lease)
		ahead := fill(t, through.limiter)
		go func() {
			time.Sleep(leaseDuration)
			lease.lost.Store(true)
			for _, done := range ahead {
				done(false)
			}
		}()
		if _, err := send(t.Context(), through); !errors.Is(err, ErrLeaseLost) {
			t.Errorf("got %v, want %v", err, ErrLeaseLost)
		}
	})
}
