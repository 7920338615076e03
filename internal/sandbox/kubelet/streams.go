package kubelet

import (
	"context"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/portforward"
	"k8s.io/apimachinery/pkg/util/remotecommand"
	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/streaming/pkg/httpstream/spdy"
)

// Exec is a command that was run in a pod. It did nothing and succeeded.
type Exec struct {
	Namespace, Pod, Container string
	Command                   []string
	Stdin                     string
}

// Execs returns the commands so far, oldest first.
func (k *Kubelets) Execs() []Exec {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.Clone(k.execs)
}

// streams upgrades a request and passes on each stream that the client opens, until next returns false.
func (p *pod) streams(w http.ResponseWriter, r *http.Request, protocol string, next func(httpstream.Stream) bool) {
	if _, err := httpstream.Handshake(r, w, []string{protocol}); err != nil {
		return
	}
	ctx, cancel := context.WithCancel(p.world.Context())
	defer cancel()
	opened := make(chan httpstream.Stream)
	upgrader := spdy.NewResponseUpgrader()
	conn := upgrader.UpgradeResponse(w, r, func(stream httpstream.Stream, replySent <-chan struct{}) error {
		go func() {
			<-replySent
			select {
			case opened <- stream:
			case <-ctx.Done():
			}
		}()
		return nil
	})
	if conn == nil {
		return
	}
	defer func() { _ = conn.Close() }()
	for {
		select {
		case stream := <-opened:
			if !next(stream) {
				return
			}
		case <-conn.CloseChan():
			return
		case <-ctx.Done():
			return
		}
	}
}

func (p *pod) serveExec(w http.ResponseWriter, r *http.Request) {
	if _, started := p.startedLog(w, r); !started {
		return
	}
	query, expected := r.URL.Query(), 1
	streamOptions := []string{
		corev1.ExecStdinParam, corev1.ExecStdoutParam, corev1.ExecStderrParam, corev1.ExecTTYParam,
	}
	for _, option := range streamOptions {
		if query.Get(option) == "1" {
			expected++
		}
	}
	streams := map[string]httpstream.Stream{}
	p.streams(w, r, remotecommand.StreamProtocolV4Name, func(stream httpstream.Stream) bool {
		streams[stream.Headers().Get(corev1.StreamType)] = stream
		if len(streams) < expected {
			return true
		}
		var stdin []byte
		if input := streams[corev1.StreamTypeStdin]; input != nil {
			stdin, _ = io.ReadAll(input)
		}
		k := p.kubelets
		k.mu.Lock()
		k.execs = append(k.execs, Exec{
			p.object.Namespace, p.object.Name, r.PathValue("container"), query[corev1.ExecCommandParam], string(stdin),
		})
		k.mu.Unlock()
		if output := streams[corev1.StreamTypeStdout]; output != nil {
			_, _ = io.WriteString(output, k.options.Output(p.object, query[corev1.ExecCommandParam]))
		}
		if result := streams[corev1.StreamTypeError]; result != nil {
			_, _ = io.WriteString(result, `{"metadata":{},"status":"Success"}`)
		}
		for _, s := range streams {
			_ = s.Close()
		}
		return false
	})
}

// servePortForward pairs each data stream with its error stream.
func (p *pod) servePortForward(w http.ResponseWriter, r *http.Request) {
	halves := map[string]httpstream.Stream{}
	p.streams(w, r, portforward.PortForwardV1Name, func(stream httpstream.Stream) bool {
		id := stream.Headers().Get(corev1.PortForwardRequestIDHeader)
		other, paired := halves[id]
		if !paired {
			halves[id] = stream
			return true
		}
		delete(halves, id)
		if stream.Headers().Get(corev1.StreamType) == corev1.StreamTypeError {
			stream, other = other, stream
		}
		go p.forward(stream, other)
		return true
	})
}

func (p *pod) forward(data, failure httpstream.Stream) {
	defer func() { _, _ = data.Close(), failure.Close() }()
	port, _ := strconv.Atoi(data.Headers().Get(corev1.PortHeader))
	readiness := p.kubelets.Ready(p.object.Namespace, p.object.Name)
	if readiness == nil {
		refusal := "error forwarding port " + strconv.Itoa(port) + " to pod " + p.object.Name + ": connection refused"
		_, _ = io.WriteString(failure, refusal)
		return
	}
	near, far := net.Pipe()
	go p.kubelets.options.Serve(readiness.Lasts, p.object, port, far)
	go func() {
		_, _ = io.Copy(near, data)
		_ = near.Close()
	}()
	_, _ = io.Copy(data, near)
	_ = near.Close()
}
