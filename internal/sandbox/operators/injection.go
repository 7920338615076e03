package operators

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/stackctl/stackctl/internal/sandbox/world"
)

const (
	injectFromCertificate = "cert-manager.io/inject-ca-from"
	injectFromSecret      = "cert-manager.io/inject-ca-from-secret"
)

// webhooks is a copy of a webhook configuration of either kind.
type webhooks struct {
	metav1.Object
	clients  []*admissionv1.WebhookClientConfig
	policies []*admissionv1.FailurePolicyType
	save     func(context.Context) error
}

func validating(w *world.World, object *admissionv1.ValidatingWebhookConfiguration) webhooks {
	object = object.DeepCopy()
	all := webhooks{Object: object, save: func(ctx context.Context) error {
		_, err := w.Core.AdmissionregistrationV1().ValidatingWebhookConfigurations().Update(ctx, object, metav1.UpdateOptions{})
		return err
	}}
	for i := range object.Webhooks {
		all.clients = append(all.clients, &object.Webhooks[i].ClientConfig)
		all.policies = append(all.policies, object.Webhooks[i].FailurePolicy)
	}
	return all
}

func mutating(w *world.World, object *admissionv1.MutatingWebhookConfiguration) webhooks {
	object = object.DeepCopy()
	all := webhooks{Object: object, save: func(ctx context.Context) error {
		_, err := w.Core.AdmissionregistrationV1().MutatingWebhookConfigurations().Update(ctx, object, metav1.UpdateOptions{})
		return err
	}}
	for i := range object.Webhooks {
		all.clients = append(all.clients, &object.Webhooks[i].ClientConfig)
		all.policies = append(all.policies, object.Webhooks[i].FailurePolicy)
	}
	return all
}

// failAs sets the failure policy, if one is given, that is saved with a new CA bundle.
func (h webhooks) failAs(policy string) webhooks {
	for _, current := range h.policies {
		*current = cmp.Or(admissionv1.FailurePolicyType(policy), *current)
	}
	return h
}

// trust sets the CA bundle of every webhook, if one is given.
func (h webhooks) trust(ctx context.Context, bundle []byte) error {
	if len(bundle) == 0 || !slices.ContainsFunc(h.clients, func(c *admissionv1.WebhookClientConfig) bool { return !bytes.Equal(c.CABundle, bundle) }) {
		return nil
	}
	for _, client := range h.clients {
		client.CABundle = bundle
	}
	return h.save(ctx)
}

func startCAInjection(w *world.World) {
	inject := func(ctx context.Context, v *world.View, h webhooks) error {
		if bundle, asked := injectedCA(w, v, h); asked {
			return h.trust(ctx, bundle)
		}
		if len(h.clients) > 0 && managesOwnCA(w, v, h.clients[0]) {
			return h.trust(ctx, w.CA.Certificate)
		}
		return nil
	}
	w.Validating.Reconcile(func(ctx context.Context, v *world.View, object *admissionv1.ValidatingWebhookConfiguration) error {
		return inject(ctx, v, validating(w, object))
	})
	w.Mutating.Reconcile(func(ctx context.Context, v *world.View, object *admissionv1.MutatingWebhookConfiguration) error {
		return inject(ctx, v, mutating(w, object))
	})
	w.CRDs.Each(func(ctx context.Context, crd *metav1.PartialObjectMetadata) { injectIntoCRD(ctx, w, crd) })
}

// injectedCA returns the bundle that cert-manager's injector has for an object, and whether the object asks for one.
func injectedCA(w *world.World, v *world.View, object metav1.Object) (bundle []byte, asked bool) {
	namespace, name, asked := strings.Cut(object.GetAnnotations()[injectFromSecret], "/")
	if !asked {
		if namespace, name, asked = strings.Cut(object.GetAnnotations()[injectFromCertificate], "/"); !asked {
			return nil, false
		}
		certificate := w.Custom(resource(certificates)).Get(v, namespace, name)
		if certificate == nil {
			return nil, true
		}
		name = decode[string](certificate, "spec.secretName")
	}
	if secret := w.Secrets.Get(v, namespace, name); secret != nil && w.Runs(v, caInjector) {
		return secret.Data["ca.crt"], true
	}
	return nil, true
}

// managesOwnCA assumes that a ready webhook server that was given no certificate makes and registers its own.
func managesOwnCA(w *world.World, v *world.View, client *admissionv1.WebhookClientConfig) bool {
	if client.Service == nil || len(client.CABundle) > 0 {
		return false
	}
	for _, endpoint := range w.ReadyEndpoints(v, client.Service.Namespace, client.Service.Name) {
		if endpoint.TargetRef == nil {
			continue
		}
		if pod := w.Pods.Get(v, endpoint.TargetRef.Namespace, endpoint.TargetRef.Name); pod != nil {
			return !slices.ContainsFunc(world.MountedSecrets(pod), func(name string) bool {
				_, found := world.KeyPair(w.Secrets.Get(v, pod.Namespace, name))
				return found
			})
		}
	}
	return false
}

// injectIntoCRD goes by the generation, which spares reading whole CRDs.
func injectIntoCRD(ctx context.Context, w *world.World, first *metav1.PartialObjectMetadata) {
	var injected []byte
	var generation int64
	_ = w.Until(ctx, func(v *world.View) (bool, error) {
		crd := w.CRDs.Current(v, first)
		if crd == nil {
			return true, nil
		}
		bundle, _ := injectedCA(w, v, crd)
		if len(bundle) == 0 || bytes.Equal(bundle, injected) && crd.Generation <= generation {
			return false, nil
		}
		patch := fmt.Appendf(nil, `[{"op":"add","path":"/spec/conversion/webhook/clientConfig/caBundle","value":%q}]`, base64.StdEncoding.EncodeToString(bundle))
		patched, err := w.Metadata.Resource(world.CRDResource()).Patch(ctx, crd.Name, types.JSONPatchType, patch, metav1.PatchOptions{})
		// A CRD without a conversion webhook has no such path.
		if apierrors.IsInvalid(err) {
			patched, err = crd, nil
		}
		if err == nil {
			injected, generation = bundle, patched.Generation
		}
		return false, err
	})
}
