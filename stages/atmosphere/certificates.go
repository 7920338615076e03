package atmosphere

import (
	"context"
	"slices"
	"time"

	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/wait"
)

// certificatesStage gates the certificates that cert-manager makes for the Ingresses. It comes last and nothing
// needs it: an HTTP-01 order needs the VIP, which waits for Neutron, so no service can wait for its own.
func (c *catalogue) certificatesStage() spec.Stage {
	stage := spec.Stage{
		Name: "certificates", Summary: "Waits for the public names' certificates",
		Needs:   append([]string{"cluster-issuer", "ingress-nginx"}, c.ifEnabled("keepalived")...),
		Timeout: 15 * time.Minute, Estimate: time.Second,
	}
	var names []string
	var gates []wait.Target
	gate := func(owner, namespace, name string) {
		if c.enabled(owner) {
			stage.Needs, names = append(stage.Needs, owner), append(names, name)
			gates = append(gates, wait.Condition("certificates.cert-manager.io", namespace, name, "Ready"))
		}
	}
	gate("keycloak", keycloakNamespace, c.keycloakCertificate())
	for _, api := range publicAPIs() {
		gate(api.stage, openStackNamespace, serviceCertificate(api.service))
	}
	gate(prometheusStack, monitoringNamespace, pageCertificate("grafana"))
	if c.enabled("keycloak") {
		gate(prometheusStack, monitoringNamespace, pageCertificate("alertmanager"))
		gate(prometheusStack, monitoringNamespace, pageCertificate("prometheus"))
	}
	stage.Needs = slices.Compact(stage.Needs)
	// The action has the stage recorded before its gates pass, so that status names the certificate that is missing.
	stage.Steps = []spec.Step{{Name: "issued", Wait: gates, Action: &spec.Action{
		Summary: "wait for the public certificates",
		Inputs:  func(*spec.Env) []string { return names },
		Run:     func(context.Context, *spec.Env) error { return nil },
	}}}
	return stage
}

// These name an Ingress's TLS Secret, and so its Certificate.
func serviceCertificate(service string) string   { return service + "-certs" }
func pageCertificate(page string) string         { return page + "-tls" }
func (c *catalogue) keycloakCertificate() string { return c.hostname("keycloak") + "-tls" }
