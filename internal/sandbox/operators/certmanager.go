package operators

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/internal/sandbox/pki"
	"github.com/stackctl/stackctl/internal/sandbox/world"
)

const (
	issuers        = "issuers.v1.cert-manager.io"
	clusterIssuers = "clusterissuers.v1.cert-manager.io"
	certificates   = "certificates.v1.cert-manager.io"

	issuerName = "cert-manager.io/issuer-name"
)

// authority returns what an issuer signs with: nil if certificates sign themselves.
// ACME and other outside issuers are never called; the sandbox's own authority signs for them.
func (s *subject) authority(issuer *unstructured.Unstructured) (*pki.Pair, error) {
	if field(issuer, "spec.selfSigned") != nil {
		return nil, nil
	}
	name := decode[string](issuer, "spec.ca.secretName")
	if name == "" {
		return &s.world.CA, nil
	}
	namespace := issuer.GetNamespace()
	for _, controller := range s.world.Instances(s.view, certManager) {
		namespace = cmp.Or(namespace, controller.Namespace)
	}
	pair, found := world.KeyPair(s.world.Secrets.Get(s.view, namespace, name))
	if !found {
		return nil, fmt.Errorf("secrets %q not found", name)
	}
	_, err := pair.TLS()
	return &pair, err
}

func (s *subject) readyStatus(holds bool, reason, message string) fields {
	return fields{"conditions": []any{s.observed(s.condition("Ready", holds, reason, message))}}
}

func issuer(s *subject) (fields, error) {
	if _, err := s.authority(s.Unstructured); err != nil {
		return s.readyStatus(false, "ErrGetKeyPair", "Error getting keypair for CA issuer: "+err.Error()), nil
	}
	return s.readyStatus(true, "IsReady", "The issuer can sign"), nil
}

func certificate(s *subject) (fields, error) {
	name, wanted := s.text("spec.secretName"), digest(s.Object["spec"])
	if _, found := world.KeyPair(s.secret(name)); found && s.secret(name).Annotations[specDigest] == wanted &&
		s.secret(name).Annotations[issuerName] == s.text("spec.issuerRef.name") {
		return s.readyStatus(true, "Ready", "Certificate is up to date and has not expired"), nil
	}
	pending := s.readyStatus(false, "DoesNotExist", "Issuing certificate as Secret does not exist")
	kind, namespace := issuers, s.GetNamespace()
	if s.text("spec.issuerRef.kind") == "ClusterIssuer" {
		kind, namespace = clusterIssuers, ""
	}
	signer := s.world.Custom(resource(kind)).Get(s.view, namespace, s.text("spec.issuerRef.name"))
	if signer == nil {
		return pending, nil
	}
	authority, unusable := s.authority(signer)
	if unusable != nil {
		return pending, nil
	}
	pair, err := pki.Issue(pki.Subject{
		CommonName: s.text("spec.commonName"), CA: s.flag("spec.isCA"),
		Hosts: append(decode[[]string](s.Unstructured, "spec.dnsNames"),
			decode[[]string](s.Unstructured, "spec.ipAddresses")...),
	}, authority)
	if err != nil {
		return nil, err
	}
	secret := tlsSecret(s.beside(name), pair, *cmp.Or(authority, &pair))
	secret.Annotations = map[string]string{
		specDigest: wanted, "cert-manager.io/certificate-name": s.GetName(),
		issuerName: signer.GetName(), "cert-manager.io/issuer-kind": signer.GetKind(),
	}
	formats := decode[[]struct{ Type string }](s.Unstructured, "spec.additionalOutputFormats")
	if slices.Contains(formats, struct{ Type string }{"CombinedPEM"}) {
		secret.StringData["tls-combined.pem"] = string(pair.Key) + string(pair.Certificate)
	}
	return nil, s.putSecret(secret)
}

func tlsSecret(meta metav1.ObjectMeta, pair, authority pki.Pair) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: meta, Type: corev1.SecretTypeTLS, StringData: map[string]string{
		corev1.TLSCertKey: string(pair.Certificate), corev1.TLSPrivateKeyKey: string(pair.Key),
		"ca.crt": string(authority.Certificate),
	}}
}

// startIngressShim makes a Certificate for each TLS Secret of an Ingress that names an issuer.
func startIngressShim(w *world.World) {
	w.Ingresses.Reconcile(func(ctx context.Context, v *world.View, ingress *networkingv1.Ingress) error {
		reference := fields{"kind": "ClusterIssuer", "name": ingress.Annotations["cert-manager.io/cluster-issuer"]}
		if name := ingress.Annotations["cert-manager.io/issuer"]; name != "" {
			reference = fields{"kind": "Issuer", "name": name}
		}
		if reference["name"] == "" || ingress.DeletionTimestamp != nil || !w.Runs(v, certManager) {
			return nil
		}
		for _, tls := range ingress.Spec.TLS {
			if tls.SecretName == "" || w.Custom(resource(certificates)).Get(v, ingress.Namespace, tls.SecretName) != nil {
				continue
			}
			object := newCertificate(tls.SecretName, tls.Hosts, reference)
			controller := metav1.NewControllerRef(ingress, networkingv1.SchemeGroupVersion.WithKind("Ingress"))
			object.SetOwnerReferences([]metav1.OwnerReference{*controller})
			inNamespace := w.Dynamic.Resource(resource(certificates)).Namespace(ingress.Namespace)
			if err := created(inNamespace.Create(ctx, object, metav1.CreateOptions{})); err != nil {
				return err
			}
		}
		return nil
	})
}

func newCertificate(name string, hosts []string, issuer fields) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: fields{
		"apiVersion": "cert-manager.io/v1", "kind": "Certificate", "metadata": fields{"name": name},
		"spec": fields{"secretName": name, "dnsNames": hosts, "issuerRef": issuer},
	}}
}

// makeWebhookCA is what cert-manager's webhook does at its start.
func makeWebhookCA(t task) error {
	secret := tlsSecret(t.meta(world.Program(t.pod)+"-ca"), t.world.CA, t.world.CA)
	secret.Annotations = map[string]string{"cert-manager.io/allow-direct-injection": "true"}
	return t.keepSecret(secret)
}

// checkCertManagerAPI is the chart's start-up check: a dry run through the webhook.
func checkCertManagerAPI(t task) error {
	probe := newCertificate("api-check", []string{"api-check.example.test"}, fields{"name": "api-check"})
	dryRun := metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}
	_, err := t.world.Dynamic.Resource(resource(certificates)).Namespace(t.pod.Namespace).Create(t.ctx, probe, dryRun)
	return err
}
