package atmosphere

import (
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/wait"
)

// prometheusStack names the stage, its release, and the start of most of its objects' names.
const prometheusStack = "kube-prometheus-stack"

const prometheusAuthority = prometheusStack + "-ca"

func (c *catalogue) prometheusStage() spec.Stage {
	stage := spec.Stage{
		Name: prometheusStack, Summary: "Prometheus, Alertmanager and Grafana, with dashboards and alert rules",
		Needs: []string{"cluster-issuer", "ingress-nginx", "csi"},
		// The login proxies start only once their realm answers.
		Uses:    c.ifEnabled("keycloak"),
		Timeout: 20 * time.Minute, Estimate: 100 * time.Second,
		KeySecrets: KeySecretsOf(prometheusStack),
		Steps: []spec.Step{
			// Sidecars get each pod a certificate from this issuer,
			// with which Prometheus and the node exporters know each other.
			fixedStep("issuer", certManagerNamespace,
				caCertificate(certManagerNamespace, prometheusAuthority, prometheusStack, prometheusAuthority, nil),
				caIssuer("", prometheusStack, prometheusAuthority)),
			dashboardsStep(),
		},
	}
	chart := releaseStep(monitoringNamespace, prometheusStack, c.prometheusLayers)
	// The webhook fails open, so only a denial shows that it checks the rules.
	chart.Probes = []*unstructured.Unstructured{prometheusRule("probe", anyList(config.Values{
		"name": "probe", "rules": anyList(config.Values{"alert": "Probe", "expr": "not ) promql"}),
	}))}
	if policy := c.cfg.Images.PullPolicy; policy != "" { // the chart has no value for these two
		chart.Patches = []config.Patch{{
			Target: &config.PatchTarget{Group: "monitoring.coreos.com", Kind: "(Prometheus|Alertmanager)"},
			Patch:  fmt.Sprintf(`[{"op": "add", "path": "/spec/imagePullPolicy", "value": %q}]`, policy),
		}}
	}
	rules := alertRulesStep()
	rules.AfterReady = true
	rules.Wait = []wait.Target{
		wait.Condition("prometheuses.monitoring.coreos.com", monitoringNamespace, prometheusStack+"-prometheus", "Available"),
		wait.Condition("alertmanagers.monitoring.coreos.com", monitoringNamespace,
			prometheusStack+"-alertmanager", "Available"),
	}
	if c.enabled("keycloak") {
		stage.Steps = append(stage.Steps, c.loginSecretsStep(), chart, rules, c.monitoringClients())
	} else {
		stage.Steps = append(stage.Steps, chart, rules)
	}
	return stage
}
