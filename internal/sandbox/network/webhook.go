package network

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/internal/sandbox/world"
)

// webhook answers admission and conversion reviews on any path. It changes no object.
type webhook struct{ pod *corev1.Pod }

// review has the fields of both AdmissionReview and ConversionReview that matter here.
type review struct {
	metav1.TypeMeta
	Request  *request  `json:"request,omitempty"`
	Response *response `json:"response,omitempty"`
}

type request struct {
	UID               string
	Object            reviewed
	DesiredAPIVersion string
	Objects           []map[string]json.RawMessage
}

type reviewed struct {
	Kind     string
	Metadata struct{ Annotations map[string]string }
	Spec     json.RawMessage
}

type response struct {
	UID              string                       `json:"uid"`
	Allowed          bool                         `json:"allowed,omitempty"`
	Status           *metav1.Status               `json:"status,omitempty"`
	Result           *metav1.Status               `json:"result,omitempty"`
	ConvertedObjects []map[string]json.RawMessage `json:"convertedObjects,omitempty"`
}

func (h webhook) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost {
		// Real webhook servers have nothing at any path but their own, and say so in plain text.
		http.NotFound(w, r)
		return
	}
	var asked review
	if err := json.NewDecoder(r.Body).Decode(&asked); err != nil || asked.Request == nil {
		http.Error(w, "the body is not a review", http.StatusBadRequest)
		return
	}
	answer := &response{UID: asked.Request.UID}
	if asked.Kind == "ConversionReview" {
		answer.Result, answer.ConvertedObjects = &metav1.Status{Status: metav1.StatusSuccess}, asked.Request.Objects
		for _, object := range answer.ConvertedObjects {
			object["apiVersion"] = fmt.Appendf(nil, "%q", asked.Request.DesiredAPIVersion)
		}
	} else if objection := h.objection(asked.Request.Object, r.URL.Path); objection != "" {
		answer.Status = &metav1.Status{Status: metav1.StatusFailure, Code: http.StatusBadRequest, Message: objection}
	} else {
		answer.Allowed = true
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(review{TypeMeta: asked.TypeMeta, Response: answer})
}

func (h webhook) objection(object reviewed, path string) string {
	// The Prometheus operator's mutating webhook does not parse expressions.
	if object.Kind == "PrometheusRule" && !strings.HasSuffix(path, "/mutate") && !rulesAreValid(object.Spec) {
		return "Rules are not valid"
	}
	return cmp.Or(object.Metadata.Annotations[world.Deny], h.pod.Annotations[world.Deny])
}

func rulesAreValid(raw json.RawMessage) bool {
	var spec struct {
		Groups []struct{ Rules []struct{ Expr any } }
	}
	if json.Unmarshal(raw, &spec) != nil {
		return false
	}
	for _, group := range spec.Groups {
		for _, rule := range group.Rules {
			if !balanced(fmt.Sprint(rule.Expr)) {
				return false
			}
		}
	}
	return true
}

// balanced says whether a PromQL expression closes its brackets and quotes.
func balanced(expression string) bool {
	const opening, closing = "([{", ")]}"
	var open []int
	var skipTo byte
	for i := 0; i < len(expression); i++ {
		switch c := expression[i]; {
		case c == '\\' && (skipTo == '"' || skipTo == '\''):
			i++
		case skipTo != 0:
			if c == skipTo {
				skipTo = 0
			}
		case c == '"' || c == '\'' || c == '`':
			skipTo = c
		case c == '#':
			skipTo = '\n'
		case strings.IndexByte(opening, c) >= 0:
			open = append(open, strings.IndexByte(opening, c))
		case strings.IndexByte(closing, c) >= 0:
			if len(open) == 0 || closing[open[len(open)-1]] != c {
				return false
			}
			open = open[:len(open)-1]
		}
	}
	return len(open) == 0 && (skipTo == 0 || skipTo == '\n')
}
