package faults

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/test/harness"
)

type fault = harness.Fault

func isWatch(r *http.Request) bool { return r.URL.Query().Get("watch") == "true" }
func isLease(r *http.Request) bool { return strings.Contains(r.URL.Path, "/leases") }
func isWrite(r *http.Request) bool { return harness.IsWrite(r) }

func pathHas(part string) func(*http.Request) bool {
	return func(r *http.Request) bool { return strings.Contains(r.URL.Path, part) }
}

func pass(w http.ResponseWriter, r *http.Request, server http.Handler) { server.ServeHTTP(w, r) }

// when lets matching requests meet a fault, and the others meet the next one, if there is one.
func when(matches func(*http.Request) bool, then fault, otherwise ...fault) fault {
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if matches(r) {
			then(w, r, server)
		} else {
			append(otherwise[:len(otherwise):len(otherwise)], pass)[0](w, r, server)
		}
	}
}

// counted counts the requests that meet a fault.
func counted(count *atomic.Int64, f fault) fault {
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		count.Add(1)
		f(w, r, server)
	}
}

func statusOf(code int, reason metav1.StatusReason, message string) metav1.Status {
	return metav1.Status{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}, Status: metav1.StatusFailure, Code: int32(code), Reason: reason, Message: message}
}

// answer fails a request as the API server would.
func answer(code int, message string) fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Retry-After", "1")
		w.WriteHeader(code)
		_ = json.NewEncoder(w).Encode(statusOf(code, "", message))
	}
}

// unseen applies a request, and then lets another fault answer it.
func unseen(then fault) fault {
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		server.ServeHTTP(httptest.NewRecorder(), r)
		then(w, r, server)
	}
}

func hangUp(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }

// hang never answers.
func hang(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
	_, _ = io.Copy(io.Discard, r.Body)
	<-r.Context().Done()
}

// cutAfter ends a watch in mid-stream.
func cutAfter(delay time.Duration) fault {
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		ctx, cancel := context.WithTimeout(r.Context(), delay)
		defer cancel()
		server.ServeHTTP(w, r.WithContext(ctx))
	}
}

// expire tells a watch that its resource version has been compacted away, which forces a new list.
func expire(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(struct {
		Type   string        `json:"type"`
		Object metav1.Status `json:"object"`
	}{"ERROR", statusOf(http.StatusGone, metav1.StatusReasonExpired, "too old resource version")})
}

// inTurn hands the requests for each address to the faults in rotation.
func inTurn(faults ...fault) fault {
	var turns sync.Map
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		turn, _ := turns.LoadOrStore(r.Method+r.URL.Path, &atomic.Int64{})
		faults[int(turn.(*atomic.Int64).Add(1)-1)%len(faults)](w, r, server)
	}
}

// atWrite lets the nth write, counted from one, meet a fault.
func atWrite(n int64, then fault) fault {
	var writes atomic.Int64
	return when(func(r *http.Request) bool { return isWrite(r) && writes.Add(1) == n }, then)
}

// trap holds the requests that meet it, and says when the first has.
func trap() (f fault, sprung <-chan struct{}) {
	signal := make(chan struct{})
	spring := sync.OnceFunc(func() { close(signal) })
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		spring()
		hang(w, r, server)
	}, signal
}

// instead sends requests to another server.
func instead(other http.Handler) fault {
	return func(w http.ResponseWriter, r *http.Request, _ http.Handler) { other.ServeHTTP(w, r) }
}
