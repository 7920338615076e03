package atmosphere

import (
	"context"
	"crypto/sha256"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/stack/spec"
)

const (
	// signerOutput is cluster-issuer's note of who signed the public certificates.
	signerOutput = "signer"
	selfSigner   = "self-signed"
	// issuedBy is cert-manager's note on a Secret. If it names another issuer than the Certificate does, that
	// is not ready and is issued again, while the old one stays in service.
	issuedBy = "cert-manager.io/issuer-name"
)

// signer is a short name for the authority that tls chooses. An ACME account's email and solvers are no part of it.
func (c *catalogue) signer() string {
	hash := func(text string) string { return fmt.Sprintf("%.5x", sha256.Sum256([]byte(text))) }
	switch tls := c.cfg.TLS; {
	case tls.ACME != nil:
		return hash(tls.ACME.Server + certificatesOnly(string(tls.ACME.CA)))
	case tls.CA != nil:
		return hash(certificatesOnly(string(tls.CA.Certificate)))
	}
	return selfSigner
}

// rollWithSigner is the pod annotation, at path, that has pods read the bundle again when the authority changes.
func (c *catalogue) rollWithSigner(path string) config.Values {
	return valuesIf(c.signer() != selfSigner, valueAt(path, config.Values{"stackctl.io/signer": c.signer()}))
}

// reissueStep has the public certificates issued again when the authority changes, which the issuer's name does
// not show. It cannot wait for the last stage: the login proxies start only once Keycloak's certificate fits the
// new bundle.
func (c *catalogue) reissueStep() spec.Step {
	find := func(ctx context.Context, env *spec.Env) ([]clusterEdit, error) {
		previous := env.Output("cluster-issuer", signerOutput)
		if previous.Text == c.signer() {
			return nil, nil
		}
		note := clusterEdit{"record who signs the public certificates", func(context.Context) error {
			env.Publish(signerOutput, c.signer())
			return nil
		}}
		if !previous.Known {
			return []clusterEdit{note}, nil
		}
		stale, err := env.Cluster.View().List(ctx, kube.Core("Secret", "", ""), func(secret metav1.Object) bool {
			notes := secret.GetAnnotations()
			return notes[issuedBy] == publicIssuer && notes["cert-manager.io/issuer-kind"] == "ClusterIssuer"
		})
		var edits []clusterEdit
		for _, secret := range stale {
			ref := kube.Core("Secret", secret.GetNamespace(), secret.GetName())
			summary := "have the certificate in " + ref.String() + " issued again"
			edits = append(edits, clusterEdit{summary, func(ctx context.Context) error {
				_, err := env.Cluster.Send(ctx, kube.Write{Ref: ref, Patch: types.MergePatchType, Manager: kube.GuestManager,
					Body: fmt.Appendf(nil, `{"metadata": {"annotations": {%q: "replaced"}}}`, issuedBy)})
				return err
			}})
		}
		return append(edits, note), err
	}
	step := editStep("reissue", "have the public certificates issued again", find)
	step.AfterReady = true
	return step
}
