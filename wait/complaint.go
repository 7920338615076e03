package wait

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// secondThoughts is how long an operator gets to withdraw a refusal that may be about an earlier spec.
const secondThoughts = 30 * time.Second

// condition is an entry of status.conditions.
type condition struct {
	Type               string `json:"type"`
	Status             string `json:"status"`
	Reason             string `json:"reason"`
	Message            string `json:"message"`
	ObservedGeneration *int64 `json:"observedGeneration"`
}

func (c condition) why() string { return cmp.Or(c.Message, c.Reason, "no reason given") }

// conditionOf returns the last condition of a type, since some operators append to the list.
func conditionOf(live *unstructured.Unstructured, kind string) (last condition) {
	list, _, _ := unstructured.NestedFieldNoCopy(live.Object, "status", "conditions")
	entries, _ := list.([]any)
	for _, entry := range entries {
		if fields, _ := entry.(map[string]any); fields["type"] == kind {
			last = condition{Type: kind}
			// A field of another type stays empty, which passes no gate.
			_ = runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &last)
		}
	}
	return last
}

func statusText(live *unstructured.Unstructured, path ...string) string {
	text, _, _ := unstructured.NestedString(live.Object, append([]string{"status"}, path...)...)
	return text
}

// Complaint returns an operator's own words for why it cannot reconcile an object, or "".
// Operators leave observedGeneration behind when they fail, so a complaint bears no generation.
func Complaint(live *unstructured.Unstructured) string {
	if ofRook(live) {
		return rookComplaint(live)
	}
	for _, bad := range []condition{
		{Type: "ReconcileSuccess", Status: "False"}, {Type: "ReconcileFailed", Status: "True"},
		{Type: "Stalled", Status: "True"},
	} {
		if found := conditionOf(live, bad.Type); found.Status == bad.Status {
			return found.why()
		}
	}
	if statusText(live, "state") != "error" {
		return ""
	}
	messages, _, _ := unstructured.NestedStringSlice(live.Object, "status", "message")
	return cmp.Or(strings.Join(messages, "; "), statusText(live, "message"), conditionOf(live, "error").why())
}

// complains tells a refusal of the spec, in the words of RabbitMQ's and Percona's operators, from errors that pass.
func complains(complaint string) Status {
	refuses := func(phrase string) bool { return strings.Contains(complaint, phrase) }
	if slices.ContainsFunc([]string{
		"is not supported", "down not supported", "Unsupported operation",
		"check safe defaults: ", "validate cr: ", "is less than actual storage",
	}, refuses) {
		return failed("its operator refuses it: %s", complaint)
	}
	return telling("its operator reports: %s", complaint)
}

// refusals remembers since when an operator has refused an object.
type refusals struct{ since time.Time }

// weigh lets a refusal end the wait at once only if it answers this run's write.
func (r *refusals) weigh(status Status, live *unstructured.Unstructured, written Applied) Status {
	if status.State != Failed {
		r.since = time.Time{}
		return status
	}
	if r.since.IsZero() {
		r.since = time.Now()
	}
	answers := written.Fresh && Complaint(live) != written.Complaint
	if answers || time.Since(r.since) > secondThoughts {
		return status
	}
	return telling("%s", status.Reason)
}
