package sandboxtest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

// Request is one request in the audit log.
type Request struct {
	Verb                                          string
	Group, Resource, Subresource, Namespace, Name string
	URI                                           string
	DryRun                                        bool
	UserAgent                                     string
	// Code and Message are the response's. Only a failure has a message.
	Code    int
	Message string
	// Time is when the request arrived, Done when it was answered.
	Time, Done  time.Time
	Annotations map[string]string
}

// Requests are in the order in which they were answered.
type Requests []Request

type auditEvent struct {
	AuditID, Verb, RequestURI, UserAgent string
	ObjectRef                            struct{ APIGroup, Resource, Subresource, Namespace, Name string }
	ResponseStatus                       struct {
		Code    int
		Message string
	}
	RequestReceivedTimestamp, StageTimestamp time.Time
	Annotations                              map[string]string
}

// Audit reads an audit log. It only grows, so Audit(t, path)[len(earlier):] is what happened since.
func Audit(t testing.TB, path string) Requests {
	t.Helper()
	requests, err := ReadAudit(path)
	if err != nil {
		t.Fatal(err)
	}
	return requests
}

// ReadAudit is Audit outside a test.
func ReadAudit(path string) (Requests, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var requests Requests
	// A watch or a tunnel is logged when it starts and again when it ends.
	seen := map[string]bool{}
	for line := range bytes.Lines(content[:bytes.LastIndexByte(content, '\n')+1]) {
		var event auditEvent
		if err := json.Unmarshal(line, &event); err != nil {
			return nil, fmt.Errorf("read %s: %w", path, err)
		}
		if !seen[event.AuditID] {
			seen[event.AuditID] = true
			requests = append(requests, event.request())
		}
	}
	return requests, nil
}

func (e auditEvent) request() Request {
	uri, err := url.ParseRequestURI(e.RequestURI)
	object := e.ObjectRef
	return Request{
		Verb: e.Verb, URI: e.RequestURI, UserAgent: e.UserAgent, DryRun: err == nil && uri.Query().Has("dryRun"),
		Group: object.APIGroup, Resource: object.Resource, Subresource: object.Subresource,
		Namespace: object.Namespace, Name: object.Name,
		Code: e.ResponseStatus.Code, Message: e.ResponseStatus.Message,
		Time: e.RequestReceivedTimestamp, Done: e.StageTimestamp, Annotations: e.Annotations,
	}
}

// Where returns the requests that keep accepts.
func (r Requests) Where(keep func(Request) bool) Requests {
	return slices.DeleteFunc(slices.Clone(r), func(request Request) bool { return !keep(request) })
}

// Ours says whether stackctl made the request.
func (r Request) Ours() bool { return strings.HasPrefix(r.UserAgent, "stackctl/") }

// IsWrite says whether the request could change something: no dry run, and port-forward and exec count.
func (r Request) IsWrite() bool {
	return !r.DryRun && (slices.Contains([]string{"create", "update", "patch", "delete", "deletecollection"}, r.Verb) ||
		r.Subresource == "portforward" || r.Subresource == "exec")
}

// MetDeadWebhook says whether a webhook could not be called for the request, be it fail-open or fail-closed.
func (r Request) MetDeadWebhook() bool {
	for key := range r.Annotations {
		if strings.HasPrefix(key, "failed-open.") {
			return true
		}
	}
	return strings.Contains(r.Message, "failed calling webhook") || strings.Contains(r.Message, "conversion webhook for")
}

func (r Request) String() string {
	return strings.TrimSpace(fmt.Sprintf("%s %s %s: %d %s", r.Verb, r.URI, r.Name, r.Code, r.Message))
}
