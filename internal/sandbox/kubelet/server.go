package kubelet

import (
	"fmt"
	"net"
	"net/http"
	"slices"
	"strconv"
)

const keptLogLines = 500

// ListensOn says whether a host:port is that of a kubelet.
func (k *Kubelets) ListensOn(address string) bool {
	for _, n := range k.nodes {
		if address == net.JoinHostPort(n.address, strconv.Itoa(kubeletPort)) {
			return true
		}
	}
	return false
}

// Handler serves the kubelet API, as far as the API server passes it on: logs, exec and port-forward.
func (k *Kubelets) Handler() http.Handler {
	mux := http.NewServeMux()
	for pattern, serve := range map[string]func(*pod, http.ResponseWriter, *http.Request){
		"/containerLogs/{namespace}/{pod}/{container}": (*pod).serveLogs,
		"/exec/{namespace}/{pod}/{container}":          (*pod).serveExec,
		"/portForward/{namespace}/{pod}":               (*pod).servePortForward,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if p := k.find(r.PathValue("namespace"), r.PathValue("pod")); p != nil {
				serve(p, w, r)
			} else {
				http.Error(w, "pod does not exist", http.StatusNotFound)
			}
		})
	}
	return mux
}

// log adds a line to a container's log, unless it repeats the last.
func (p *pod) log(container, line string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if lines := p.logs[container]; len(lines) == 0 || lines[len(lines)-1] != line {
		p.logs[container] = append(lines[max(0, len(lines)-keptLogLines):], line)
	}
}

// startedLog returns a container's log, or refuses the request if the container has not started.
func (p *pod) startedLog(w http.ResponseWriter, r *http.Request) (lines []string, started bool) {
	container := r.PathValue("container")
	p.mu.Lock()
	lines = slices.Clone(p.logs[container])
	p.mu.Unlock()
	if lines == nil {
		waiting := fmt.Sprintf("container %q in pod %q is waiting to start", container, p.object.Name)
		http.Error(w, waiting, http.StatusBadRequest)
	}
	return lines, lines != nil
}

func (p *pod) serveLogs(w http.ResponseWriter, r *http.Request) {
	lines, _ := p.startedLog(w, r)
	if tail, err := strconv.Atoi(r.URL.Query().Get("tailLines")); err == nil && tail >= 0 {
		lines = lines[max(0, len(lines)-tail):]
	}
	for _, line := range lines {
		_, _ = fmt.Fprintln(w, line)
	}
}
