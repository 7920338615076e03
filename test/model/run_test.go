package model

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"path"
	"sync"
	"syscall"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/test/harness"
)

var signals = []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGKILL}

// stop is a signal at one of a command's writes, which is never answered. The zero value stops nothing.
type stop struct {
	signal syscall.Signal
	// write counts from one. With ofObject, only writes to the stages' own objects count.
	write    int
	ofObject bool
	// lands says that the server gets the write.
	lands bool
}

// run is one process, as the proxy sees it.
type run struct {
	*sequence
	stop    stop
	process *harness.Process

	// mu lets one write through at a time, and none after the process has ended.
	mu             sync.Mutex
	writes         int
	stopped, ended bool
}

// execute runs a command, and reports whether it got as far as the stop.
func (s *sequence) execute(c command, at stop) (result harness.Result, stopped bool) {
	r := &run{sequence: s, stop: at}
	s.cluster.proxy.Inject(r.serve)
	r.mu.Lock()
	r.process = s.Start(append(c.args(), "-f", s.config.file, "--timeout", "1m")...)
	r.mu.Unlock()
	result = r.process.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ended = true
	if r.stopped {
		s.note("$ %s: %s at write %d (landed: %t)", c, at.signal, at.write, at.lands)
	} else {
		s.note("$ %s: exit %d", c, result.Code)
	}
	if r.stopped && at.signal == syscall.SIGKILL {
		s.freeLease()
	}
	s.output = result.Text()
	return result, r.stopped
}

func (r *run) serve(w http.ResponseWriter, request *http.Request, server http.Handler) {
	if !harness.IsWrite(request) {
		server.ServeHTTP(w, request)
		return
	}
	reply := r.write(request, server)
	if reply == nil {
		_, _ = io.Copy(io.Discard, request.Body)
		<-request.Context().Done()
		return
	}
	maps.Copy(w.Header(), reply.Header())
	w.WriteHeader(reply.Code)
	_, _ = w.Write(reply.Body.Bytes())
}

// write returns the server's reply, or nil if there is to be none.
func (r *run) write(request *http.Request, server http.Handler) *httptest.ResponseRecorder {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ended {
		return nil
	}
	object, named := written(request.URL.Path)
	if !r.stop.ofObject || named && has(r.live, object) && !object.communal() {
		r.writes++
	}
	if r.stopped || r.writes != r.stop.write {
		return r.forward(request, server)
	}
	if r.stop.lands {
		r.forward(request, server)
	}
	r.stopped = true
	r.report(r.process.Process.Signal(r.stop.signal))
	return nil
}

// forward finishes a write, and the controllers' part in it, even if its sender dies meanwhile.
func (r *run) forward(request *http.Request, server http.Handler) *httptest.ResponseRecorder {
	reply := httptest.NewRecorder()
	ctx, cancel := context.WithCancel(r.cluster.ctx)
	defer cancel()
	// The reply is read here, so it has to be plain.
	request = request.Clone(ctx)
	request.Header.Del("Accept-Encoding")
	server.ServeHTTP(reply, request)
	address := request.URL.Path
	var created metav1.PartialObjectMetadata
	if request.Method == http.MethodPost && json.Unmarshal(reply.Body.Bytes(), &created) == nil {
		address = path.Join(address, created.Name)
	}
	object, named := written(address)
	if named && object.namespace != kube.Namespace {
		r.report(r.cluster.reconcile(object))
	}
	return reply
}

// report fails the test from another goroutine than its own.
func (r *run) report(err error) {
	if err != nil {
		r.T.Errorf("in the proxy: %v", err)
	}
}
