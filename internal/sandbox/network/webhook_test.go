package network

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func post(path, body string) string {
	recorder := httptest.NewRecorder()
	webhook{&corev1.Pod{}}.ServeHTTP(recorder, httptest.NewRequest(http.MethodPost, path, strings.NewReader(body)))
	return recorder.Body.String()
}

func TestARuleWithUnbalancedBracketsIsDenied(t *testing.T) {
	for expression, allowed := range map[string]bool{
		`sum(rate(x{a="b"}[5m]))`: true,
		`x{path=~"\"(["}`:         true,
		"up # don't (\n== 0":      true,
		`sum(`:                    false,
		`x[5m)`:                   false,
		`)(`:                      false,
		`x{a="b}`:                 false,
	} {
		answer := post("/validate", fmt.Sprintf(`{"kind":"AdmissionReview","request":{"object":{"kind":"PrometheusRule","spec":{"groups":[{"rules":[{"expr":%q}]}]}}}}`, expression))
		if strings.Contains(answer, `"allowed":true`) != allowed || strings.Contains(answer, "Rules are not valid") == allowed {
			t.Errorf("%s got %s", expression, answer)
		}
	}
}

func TestConversionChangesOnlyTheVersion(t *testing.T) {
	answer := post("/convert", `{"kind":"ConversionReview","request":{"desiredAPIVersion":"a.test/v2","objects":[{"apiVersion":"a.test/v1","size":10000000000000001}]}}`)
	if !strings.Contains(answer, `[{"apiVersion":"a.test/v2","size":10000000000000001}]`) {
		t.Errorf("got %s", answer)
	}
}
