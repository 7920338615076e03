package atmosphere

import (
	"context"
	"encoding/base64"
	"encoding/pem"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/x509roots/fallback/bundle"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/wait"
)

const (
	selfSignedCASecret = "cert-manager-selfsigned-ca"
	acmeAccountSecret  = "cert-manager-issuer-account-key"
)

func (c *catalogue) clusterIssuerStage() spec.Stage {
	objects, keySecret := c.publicIssuerObjects()
	root := issuer("", rootIssuer, config.Values{"selfSigned": config.Values{}})
	issuers := fixedStep("issuers", certManagerNamespace, append([]*unstructured.Unstructured{root}, objects...)...)
	for _, name := range []string{rootIssuer, publicIssuer} {
		issuers.Wait = append(issuers.Wait, wait.Condition("clusterissuers.cert-manager.io", "", name, "Ready"))
	}
	stage := spec.Stage{
		Name: "cluster-issuer", Summary: "Certificate issuers, and the CA bundle that pods trust",
		Needs: []string{"cert-manager"}, Estimate: 5 * time.Second,
		Steps: []spec.Step{
			issuers,
			publishStep("cluster-issuer", "the cloud's CA certificate", c.readCA),
			c.reissueStep(),
			caBundleStep(openStackNamespace),
		},
	}
	if c.enabled(prometheusStack) {
		stage.Steps = append(stage.Steps, caBundleStep(monitoringNamespace))
	}
	if keySecret != "" {
		stage.KeySecrets = secretRefs(certManagerNamespace, keySecret)
	}
	return stage
}

// publicIssuerObjects also names the Secret in which cert-manager keeps a key that it made, if any.
func (c *catalogue) publicIssuerObjects() (objects []*unstructured.Unstructured, keySecret string) {
	switch tls := c.cfg.TLS; {
	case tls.ACME != nil:
		return acmeIssuer(tls.ACME), acmeAccountSecret
	case tls.CA != nil:
		const name = "cert-manager-issuer-ca"
		return append(objects,
			textSecret(certManagerNamespace, name, corev1.SecretTypeTLS,
				map[string]string{corev1.TLSCertKey: string(tls.CA.Certificate), corev1.TLSPrivateKeyKey: string(tls.CA.Key)}),
			caIssuer("", publicIssuer, name),
		), ""
	}
	authority := caCertificate(certManagerNamespace, "self-signed-ca", "selfsigned-ca", selfSignedCASecret,
		config.Values{"renewBefore": "360h0m0s"})
	// Spelling out the default group would have cert-manager issue an imported cloud's authority again.
	unstructured.RemoveNestedField(authority.Object, "spec", "issuerRef", "group")
	return append(objects, authority, caIssuer("", publicIssuer, selfSignedCASecret)), selfSignedCASecret
}

func acmeIssuer(acme *config.ACME) []*unstructured.Unstructured {
	var objects []*unstructured.Unstructured
	for _, name := range slices.Sorted(maps.Keys(acme.Secrets)) {
		text := map[string]string{}
		for key, value := range acme.Secrets[name] {
			text[key] = string(value)
		}
		objects = append(objects, textSecret(certManagerNamespace, name, corev1.SecretTypeOpaque, text))
	}
	account := config.Values{
		"email": acme.Email, "server": acme.Server, "solvers": anyList(acme.Solvers...),
		"privateKeySecretRef": config.Values{"name": acmeAccountSecret},
	}
	if acme.CA != "" {
		account["caBundle"] = base64.StdEncoding.EncodeToString([]byte(certificatesOnly(string(acme.CA))))
	}
	return append(objects, issuer("", publicIssuer, valueAt("acme", account)))
}

func (c *catalogue) readCA(ctx context.Context, env *spec.Env) (map[string]string, error) {
	switch tls := c.cfg.TLS; {
	case tls.ACME != nil:
		return map[string]string{caOutput: certificatesOnly(string(tls.ACME.CA))}, nil
	case tls.CA != nil:
		return map[string]string{caOutput: certificatesOnly(string(tls.CA.Certificate))}, nil
	}
	authority, err := secretValue(ctx, env, certManagerNamespace, selfSignedCASecret, corev1.TLSCertKey)
	if err != nil {
		return nil, err
	}
	return map[string]string{caOutput: authority}, nil
}

// certificatesOnly keeps a key that shares the certificate's file out of the outputs and the bundle.
func certificatesOnly(text string) string {
	var kept strings.Builder
	for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" {
			kept.Write(pem.EncodeToMemory(block))
		}
	}
	return kept.String()
}

// caBundleStep takes the public roots from the binary, so the bundle is the same whichever machine runs stackctl.
func caBundleStep(namespace string) spec.Step {
	build := func(_ context.Context, env *spec.Env) ([]*unstructured.Unstructured, error) {
		var trusted strings.Builder
		for root := range bundle.Roots() {
			if root.Constraint == nil { // a PEM file cannot say "distrusted after"
				trusted.Write(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate}))
			}
		}
		trusted.WriteString(env.Output("cluster-issuer", caOutput).Text)
		configMap := textConfigMap(namespace, caBundleConfigMap, config.Values{caBundleKey: trusted.String()})
		return []*unstructured.Unstructured{configMap}, nil
	}
	step := builtStep("ca-bundle-"+namespace, namespace, build)
	step.Manifests.Inputs = func(env *spec.Env) []string { return []string{env.Output("cluster-issuer", caOutput).Text} }
	return step
}
