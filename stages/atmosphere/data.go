package atmosphere

import (
	"slices"

	"github.com/stackctl/stackctl/kube"
)

func refs(apiVersion, kind, namespace string, names ...string) (named []kube.Ref) {
	for _, name := range names {
		named = append(named, kube.Ref{APIVersion: apiVersion, Kind: kind, Namespace: namespace, Name: name})
	}
	return named
}

func secretRefs(namespace string, names ...string) []kube.Ref {
	return refs("v1", "Secret", namespace, names...)
}

// KeySecretsOf lists the Secrets that a stage, under any config, may have and could not make again.
func KeySecretsOf(stage string) []kube.Ref {
	switch stage {
	case "cluster-issuer":
		return secretRefs(certManagerNamespace, selfSignedCASecret, acmeAccountSecret)
	case prometheusStack:
		return secretRefs(certManagerNamespace, prometheusAuthority)
	case "ceph":
		return secretRefs(openStackNamespace, rookSecret)
	case "valkey":
		return secretRefs(openStackNamespace, "valkey-ca")
	case "keystone":
		return secretRefs(openStackNamespace, "keystone-fernet-keys", "keystone-credential-keys")
	case "libvirt":
		return secretRefs(openStackNamespace, "libvirt-api-ca", "libvirt-vnc-ca")
	case "octavia":
		return secretRefs(openStackNamespace, "octavia-server-ca", "octavia-client-ca", amphoraKeyName)
	}
	return nil
}

// MadeBy lists the passwords, keys and issuers that a stage's Jobs and operators create with no owner reference.
// The Secrets of Certificates are found without it.
func MadeBy(stage string) []kube.Ref {
	switch stage {
	case "cert-manager":
		return secretRefs(certManagerNamespace, "cert-manager-webhook-ca")
	case "envoy-gateway":
		return secretRefs("envoy-gateway-system", "envoy-gateway", "envoy", "envoy-rate-limit", "envoy-oidc-hmac")
	case "ingress-nginx":
		return secretRefs("ingress-nginx", "ingress-nginx-admission")
	case prometheusStack:
		return secretRefs(monitoringNamespace, prometheusStack+"-admission")
	case "glance":
		return secretRefs(openStackNamespace, "images-rbd-keyring")
	case "cinder":
		return secretRefs(openStackNamespace, "cinder-volume-rbd-keyring", "cinder-backup-rbd-keyring")
	case "percona":
		// The database starts on the passwords in internal-…, whatever the Secret that stackctl writes says.
		const name, certManager = perconaCluster, "cert-manager.io/v1"
		tls := []string{name + "-ca-cert", name + "-ssl", name + "-ssl-internal"}
		return slices.Concat(
			secretRefs(openStackNamespace, "internal-"+name, name+"-mysql-init"),
			secretRefs(openStackNamespace, tls...),
			refs(certManager, "Certificate", openStackNamespace, tls...),
			refs(certManager, "Issuer", openStackNamespace, name+"-pxc-ca-issuer", name+"-pxc-issuer"),
		)
	}
	return nil
}
