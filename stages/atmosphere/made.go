package atmosphere

import (
	"slices"

	"github.com/stackctl/stackctl/kube"
)

// madeBy lists the passwords, keys and issuers that a stage's Jobs and operators create with no owner reference.
// The Secrets of Certificates are found without it.
func madeBy(stage string) []kube.Ref {
	refs := func(apiVersion, kind, namespace string, names ...string) (made []kube.Ref) {
		for _, name := range names {
			made = append(made, kube.Ref{APIVersion: apiVersion, Kind: kind, Namespace: namespace, Name: name})
		}
		return made
	}
	secrets := func(namespace string, names ...string) []kube.Ref {
		return refs("v1", "Secret", namespace, names...)
	}
	switch stage {
	case "cert-manager":
		return secrets(certManagerNamespace, "cert-manager-webhook-ca")
	case "envoy-gateway":
		return secrets("envoy-gateway-system", "envoy-gateway", "envoy", "envoy-rate-limit", "envoy-oidc-hmac")
	case "ingress-nginx":
		return secrets("ingress-nginx", "ingress-nginx-admission")
	case prometheusStack:
		return secrets(monitoringNamespace, prometheusStack+"-admission")
	case "glance":
		return secrets(openStackNamespace, "images-rbd-keyring")
	case "cinder":
		return secrets(openStackNamespace, "cinder-volume-rbd-keyring", "cinder-backup-rbd-keyring")
	case "percona":
		// The database starts on the passwords in internal-…, whatever the Secret that stackctl writes says.
		const name, certManager = perconaCluster, "cert-manager.io/v1"
		tls := []string{name + "-ca-cert", name + "-ssl", name + "-ssl-internal"}
		return slices.Concat(
			secrets(openStackNamespace, "internal-"+name, name+"-mysql-init"),
			secrets(openStackNamespace, tls...),
			refs(certManager, "Certificate", openStackNamespace, tls...),
			refs(certManager, "Issuer", openStackNamespace, name+"-pxc-ca-issuer", name+"-pxc-issuer"),
		)
	}
	return nil
}
