package atmosphere

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/source"
	"github.com/stackctl/stackctl/stack/spec"
)

const certManagerNamespace = "cert-manager"

func (c *catalogue) certManagerStage() spec.Stage {
	layers := func(_ context.Context, env *spec.Env) ([]config.Values, error) {
		return []config.Values{
			nodesRoots(env.Facts.Nodes),
			valueAt("image", c.repositoryImage("cert_manager_controller")),
			valueAt("webhook.image", c.repositoryImage("cert_manager_webhook")),
			valueAt("cainjector.image", c.repositoryImage("cert_manager_cainjector")),
			valueAt("acmesolver.image", c.repositoryImage("cert_manager_acmesolver")),
			valueAt("startupapicheck.image", c.repositoryImage("cert_manager_startupapicheck")),
		}, nil
	}
	chart := releaseStep(certManagerNamespace, "cert-manager", layers)
	chart.Chart.Source, chart.Chart.Dir = source.CertManager, "roles/cert_manager/files/chart"
	return spec.Stage{
		Name: "cert-manager", Summary: "Certificate controller", Estimate: 30 * time.Second,
		Steps: []spec.Step{chart},
	}
}

// nodesRoots has a private ACME server or DNS API trusted if the controllers trust it. Where they keep their roots in
// different places, no one path fits, and the image's own roots stay.
func nodesRoots(nodes []spec.Node) config.Values {
	const usual = "/etc/ssl/certs"
	var folders []string
	for _, node := range nodes {
		is := func(name string) bool { return strings.HasPrefix(node.System, name) }
		switch {
		case !node.Controller:
		case slices.ContainsFunc([]string{"Rocky", "AlmaLinux", "Red Hat", "CentOS", "Fedora", "Oracle", "Amazon"}, is):
			// Their usual folder holds only links, which lead nowhere in a container.
			folders = append(folders, "/etc/pki/ca-trust/extracted/pem")
		default:
			folders = append(folders, usual)
		}
	}
	folder := usual
	if folders = slices.Compact(folders); len(folders) > 1 {
		return nil
	} else if len(folders) == 1 {
		folder = folders[0]
	}
	return config.Values{
		"volumes":      []any{config.Values{"name": "etc-ssl-certs", "hostPath": config.Values{"path": folder}}},
		"volumeMounts": []any{config.Values{"name": "etc-ssl-certs", "mountPath": usual, "readOnly": true}},
	}
}
