package e2e

import (
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/internal/sandbox/sandboxtest"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/test/harness"
)

func webhookConfiguration(clientConfig, policy string) string {
	return fmt.Sprintf(`---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: widgets}
webhooks:
  - name: widgets.example.test
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: %s
    clientConfig: {%s}
    rules: [{operations: [CREATE, UPDATE], apiGroups: [example.test], apiVersions: [v1], resources: [widgets]}]
`, policy, clientConfig)
}

func metDeadWebhook(site *harness.Site, dryRun bool) int {
	return len(site.Audit().Where(func(r sandboxtest.Request) bool { return r.Ours() && r.MetDeadWebhook() && r.DryRun == dryRun }))
}

func TestAWebhookIsAwaitedAndItsDenialIsFinal(t *testing.T) {
	site := newSite(t, bare)
	var denials atomic.Int32
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
			t.Error(err)
			return
		}
		review.Response = &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: review.Request.Name != "forbidden"}
		if !review.Response.Allowed {
			denials.Add(1)
			review.Response.Result = &metav1.Status{Code: http.StatusInternalServerError, Message: "not on my watch"}
		}
		_ = json.NewEncoder(w).Encode(review)
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	configuration := kube.Ref{APIVersion: "admissionregistration.k8s.io/v1", Kind: "ValidatingWebhookConfiguration", Name: "widgets"}
	trust := func(bundle []byte) {
		hooks, _ := site.Field(configuration, "webhooks").([]any)
		hooks[0].(map[string]any)["clientConfig"].(map[string]any)["caBundle"] = base64.StdEncoding.EncodeToString(bundle)
		patch, err := json.Marshal(map[string]any{"webhooks": hooks})
		site.Check(err)
		site.Edit(configuration, string(patch))
	}
	trusted := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})

	site.Write("operator/all.yaml", crd("size: {type: integer}", "v1")+webhookConfiguration("url: "+server.URL, "Fail"))
	site.Write("use/all.yaml", widget("v1", "one", "size: 1"))
	ownStages(site, "  operator: {manifests: ./operator}\n  use: {manifests: ./use}")
	site.Says(site.Fails("validate"), "stage use must need operator", "Widget default/one")
	ownStages(site, "  operator: {manifests: ./operator}\n  use: {needs: [operator], manifests: ./use}")
	site.OK("validate")

	up := site.Start("up")
	site.Eventually("a dry run has met the untrusted webhook", func() bool { return metDeadWebhook(site, true) > 1 })
	exists(site, false, widgetRef("v1", "one"))
	trust(trusted)
	equal(site, "up's exit code: "+up.Wait().Text(), up.Wait().Code, 0)
	equal(site, "the real writes that met a dead webhook", metDeadWebhook(site, false), 0)
	settled(site)

	// Without the operator's stage in the run, no gate protects the write.
	trust(site.Box.Config.CAData)
	site.Eventually("the API server distrusts the webhook", func() bool { return site.Run("status").Code == 1 })
	site.Write("use/all.yaml", widget("v1", "two", "size: 1"))
	ownStages(site, "  use: {manifests: ./use}")
	up = site.Start("up")
	site.Eventually("a real write has met the dead webhook", func() bool { return metDeadWebhook(site, false) > 1 })
	trust(trusted)
	equal(site, "up's exit code: "+up.Wait().Text(), up.Wait().Code, 0)

	site.Write("use/all.yaml", widget("v1", "forbidden", "size: 1"))
	site.Says(site.Fails("up"), "Widget default/forbidden", "not on my watch")
	equal(site, "the number of denials", denials.Load(), int32(1))
}

func TestAChartsOwnResourcesWaitForItsFailOpenWebhook(t *testing.T) {
	site := newSite(t, working)
	writeChart(site, "operator", crd("size: {type: integer}", "v1")+widget("v1", "one", "size: 1")+
		webhookConfiguration("service: {namespace: default, name: operator}", "Ignore")+`---
{apiVersion: v1, kind: Service, metadata: {name: operator}, spec: {selector: {app: operator}, ports: [{port: 443}]}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: operator}
spec:
  selector: {matchLabels: {app: operator}}
  template:
    metadata: {labels: {app: operator}, annotations: {sandbox.stackctl/listen-after: 2s}}
    spec: {containers: [{name: operator, image: "widgets.test/operator:1"}]}
`)
	ownStages(site, "  operator: {chart: ./operator}")
	equal(site, "whether the weaker check is stated", strings.Contains(site.OK("up").Text(), "checked only that"), true)
	exists(site, true, widgetRef("v1", "one"))
	equal(site, "the real writes that went in unchecked", metDeadWebhook(site, false), 0)
}
