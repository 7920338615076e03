package operators

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/stackctl/stackctl/internal/sandbox/pki"
)

// argument returns the value of a --name=value argument of the pod's first container.
func (t task) argument(name string) string {
	for _, argument := range t.pod.Spec.Containers[0].Args {
		if value, found := strings.CutPrefix(argument, "--"+name+"="); found {
			return strings.ReplaceAll(value, "$(POD_NAMESPACE)", t.pod.Namespace)
		}
	}
	return ""
}

// webhookCertgen is kube-webhook-certgen: "create" makes a Secret, and "patch" puts its CA into webhook configurations.
func webhookCertgen(t task) error {
	meta := t.meta(t.argument("secret-name"))
	meta.Namespace = cmp.Or(t.argument("namespace"), meta.Namespace)
	if t.pod.Spec.Containers[0].Args[0] == "create" {
		pair, err := pki.Issue(pki.Subject{CommonName: meta.Name, Hosts: strings.Split(t.argument("host"), ",")}, &t.world.CA)
		if err != nil {
			return err
		}
		return t.keepSecret(&corev1.Secret{ObjectMeta: meta, Data: map[string][]byte{
			"ca":                                    t.world.CA.Certificate,
			cmp.Or(t.argument("cert-name"), "cert"): pair.Certificate,
			cmp.Or(t.argument("key-name"), "key"):   pair.Key,
		}})
	}
	secret := t.world.Secrets.Get(nil, meta.Namespace, meta.Name)
	if secret == nil {
		return fmt.Errorf("no secret with '%s' in '%s'", meta.Name, meta.Namespace)
	}
	return t.patchWebhooks(t.argument("webhook-name"), secret.Data["ca"], t.argument("patch-failure-policy"))
}

func (t task) patchWebhooks(name string, bundle []byte, failurePolicy string) error {
	all := t.webhooksNamed(name)
	if len(all) == 0 {
		return fmt.Errorf("webhook configuration %q not found", name)
	}
	var errs []error
	for _, h := range all {
		errs = append(errs, h.trust(t.ctx, bundle, failurePolicy))
	}
	return errors.Join(errs...)
}

func (t task) webhooksNamed(name string) (all []webhooks) {
	for kind, table := range t.world.Webhooks {
		if object := table.Get(nil, "", name); object != nil {
			all = append(all, webhooks{object, t.world.Metadata.Resource(kind)})
		}
	}
	return all
}

// envoyCertgen makes Envoy Gateway's control plane certificates, and has its webhook trust them.
func envoyCertgen(t task) error {
	for _, name := range []string{"envoy-gateway", "envoy", "envoy-rate-limit"} {
		hosts := []string{name + "." + t.pod.Namespace + ".svc"}
		pair, err := pki.Issue(pki.Subject{CommonName: name, Hosts: hosts}, &t.world.CA)
		if err != nil {
			return err
		}
		if err := t.keepSecret(tlsSecret(t.meta(name), pair, t.world.CA)); err != nil {
			return err
		}
	}
	for _, h := range t.webhooksNamed("envoy-gateway-topology-injector." + t.pod.Namespace) {
		if err := h.trust(t.ctx, t.world.CA.Certificate, ""); err != nil {
			return err
		}
	}
	return nil
}
