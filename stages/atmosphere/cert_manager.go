package atmosphere

import (
	"time"

	"github.com/stackctl/stackctl/internal/source"
	"github.com/stackctl/stackctl/internal/spec"
)

const certManagerNamespace = "cert-manager"

func (c *catalogue) certManagerStage() spec.Stage {
	chart := releaseStep(certManagerNamespace, "cert-manager", fixedLayers(
		valueAt("image", c.repositoryImage("cert_manager_controller")),
		valueAt("webhook.image", c.repositoryImage("cert_manager_webhook")),
		valueAt("cainjector.image", c.repositoryImage("cert_manager_cainjector")),
		valueAt("acmesolver.image", c.repositoryImage("cert_manager_acmesolver")),
		valueAt("startupapicheck.image", c.repositoryImage("cert_manager_startupapicheck")),
	))
	chart.Chart.Source, chart.Chart.Dir = source.CertManager, "roles/cert_manager/files/chart"
	return spec.Stage{Name: "cert-manager", Summary: "Certificate controller", Estimate: 30 * time.Second, Steps: []spec.Step{chart}}
}
