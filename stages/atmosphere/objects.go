package atmosphere

import (
	"encoding/base64"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/config"
)

const (
	openStackNamespace  = "openstack"
	monitoringNamespace = "monitoring"

	// openVSwitchLabel has the value "enabled" on the nodes of either role.
	openVSwitchLabel = "openvswitch"

	ingressClass = "atmosphere"
	// publicIssuer signs the public names; rootIssuer signs the internal authorities. Both are ClusterIssuers.
	publicIssuer = "atmosphere"
	rootIssuer   = "self-signed"

	// caBundleConfigMap holds, under caBundleKey, the public roots and the cloud's own authority.
	// The stage cluster-issuer keeps one in openStackNamespace and, for Prometheus's stage, one in monitoringNamespace.
	caBundleConfigMap = "atmosphere-ca-bundle"
	caBundleKey       = "ca-certificates.crt"
	// caOutput is cluster-issuer's output: the cloud's own authority in PEM, empty with a public ACME server.
	caOutput = "ca"
)

// object builds an object from its top-level fields. They hold only JSON types: []any, int64, config.Values.
func object(apiVersion, kind, namespace, name string, fields config.Values) *unstructured.Unstructured {
	built := &unstructured.Unstructured{Object: config.Values{}}
	maps.Copy(built.Object, fields)
	built.SetAPIVersion(apiVersion)
	built.SetKind(kind)
	built.SetNamespace(namespace)
	built.SetName(name)
	return built
}

// textSecret is a Secret of the given type. It uses data, as the server never returns stringData to compare with.
func textSecret(
	namespace, name string, secretType corev1.SecretType, text map[string]string,
) *unstructured.Unstructured {
	data := config.Values{}
	for key, value := range text {
		data[key] = base64.StdEncoding.EncodeToString([]byte(value))
	}
	return object("v1", "Secret", namespace, name, config.Values{"type": string(secretType), "data": data})
}

func textConfigMap(namespace, name string, data config.Values) *unstructured.Unstructured {
	return object("v1", "ConfigMap", namespace, name, config.Values{"data": data})
}

func labelled(built *unstructured.Unstructured, labels map[string]string) *unstructured.Unstructured {
	all := map[string]string{}
	maps.Copy(all, built.GetLabels())
	maps.Copy(all, labels)
	built.SetLabels(all)
	return built
}

// ingress publishes a Service under host, with a certificate from publicIssuer in Secret SERVICE-certs.
// Its step needs ingress-nginx, whose webhook checks it, and cluster-issuer.
func ingress(
	namespace, name, host, service string, port int64, annotations map[string]string,
) *unstructured.Unstructured {
	built := object("networking.k8s.io/v1", "Ingress", namespace, name, config.Values{"spec": config.Values{
		"ingressClassName": ingressClass,
		"rules": []any{config.Values{"host": host, "http": config.Values{"paths": []any{config.Values{
			"path": "/", "pathType": "Prefix",
			"backend": config.Values{"service": config.Values{"name": service, "port": config.Values{"number": port}}},
		}}}}},
		"tls": []any{config.Values{"secretName": serviceCertificate(service), "hosts": []any{host}}},
	}})
	all := publicCertificateAnnotations(host)
	maps.Copy(all, annotations)
	built.SetAnnotations(all)
	return built
}

// publicCertificateAnnotations have cert-manager make an Ingress's certificate.
func publicCertificateAnnotations(host string) map[string]string {
	annotations := map[string]string{"cert-manager.io/cluster-issuer": publicIssuer}
	if len(host) <= 64 { // the longest common name that X.509 allows
		annotations["cert-manager.io/common-name"] = host
	}
	return annotations
}

// certificate is a cert-manager Certificate.
func certificate(namespace, name string, spec config.Values) *unstructured.Unstructured {
	return object("cert-manager.io/v1", "Certificate", namespace, name, config.Values{"spec": spec})
}

// caCertificate is a ten-year authority under rootIssuer, kept in the Secret named secret.
// extra is merged over its spec.
func caCertificate(namespace, name, commonName, secret string, extra config.Values) *unstructured.Unstructured {
	return certificate(namespace, name, config.Merge(config.Values{
		"isCA": true, "commonName": commonName, "secretName": secret,
		"duration": "87600h0m0s", "renewBefore": "720h0m0s",
		"privateKey": config.Values{"algorithm": "ECDSA", "size": int64(256)},
		"issuerRef":  issuerRef("ClusterIssuer", rootIssuer),
	}, extra))
}

func issuerRef(kind, name string) config.Values {
	return config.Values{"group": "cert-manager.io", "kind": kind, "name": name}
}

// issuer is an Issuer, or with no namespace a ClusterIssuer.
func issuer(namespace, name string, spec config.Values) *unstructured.Unstructured {
	kind := "Issuer"
	if namespace == "" {
		kind = "ClusterIssuer"
	}
	return object("cert-manager.io/v1", kind, namespace, name, config.Values{"spec": spec})
}

// caIssuer signs with the authority in the Secret named secret.
func caIssuer(namespace, name, secret string) *unstructured.Unstructured {
	return issuer(namespace, name, config.Values{"ca": config.Values{"secretName": secret}})
}
