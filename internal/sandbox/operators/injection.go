package operators

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata"

	"github.com/stackctl/stackctl/internal/sandbox/world"
)

const (
	injectFromCertificate = "cert-manager.io/inject-ca-from"
	injectFromSecret      = "cert-manager.io/inject-ca-from-secret"
)

// webhooks is a webhook configuration of either kind.
type webhooks struct {
	*unstructured.Unstructured
	api metadata.ResourceInterface
}

type webhook struct {
	ClientConfig  admissionv1.WebhookClientConfig
	FailurePolicy string
}

// trust sets the CA bundle of every webhook and, if one is given, its failure policy.
func (h webhooks) trust(ctx context.Context, bundle []byte, failurePolicy string) error {
	var changes []fields
	for i, hook := range decode[[]webhook](h.Unstructured, "webhooks") {
		if len(bundle) > 0 && !bytes.Equal(hook.ClientConfig.CABundle, bundle) {
			changes = append(changes, fields{
				"op": "add", "path": fmt.Sprintf("/webhooks/%d/clientConfig/caBundle", i), "value": bundle,
			})
		}
		if failurePolicy != "" && hook.FailurePolicy != failurePolicy {
			changes = append(changes, fields{
				"op": "add", "path": fmt.Sprintf("/webhooks/%d/failurePolicy", i), "value": failurePolicy,
			})
		}
	}
	patch, err := json.Marshal(changes)
	if err == nil && len(changes) > 0 {
		_, err = h.api.Patch(ctx, h.GetName(), types.JSONPatchType, patch, metav1.PatchOptions{})
	}
	return err
}

func startCAInjection(w *world.World) {
	for kind, table := range w.Webhooks {
		table.Reconcile(func(ctx context.Context, v *world.View, object *unstructured.Unstructured) error {
			bundle, asked := injectedCA(w, v, object)
			ownsCA := func(hook webhook) bool { return managesOwnCA(w, v, hook.ClientConfig) }
			if !asked && slices.ContainsFunc(decode[[]webhook](object, "webhooks"), ownsCA) {
				bundle = w.CA.Certificate
			}
			return webhooks{object, w.Metadata.Resource(kind)}.trust(ctx, bundle, "")
		})
	}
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
func managesOwnCA(w *world.World, v *world.View, client admissionv1.WebhookClientConfig) bool {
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
		patch := fmt.Appendf(nil, `[{"op":"add","path":"/spec/conversion/webhook/clientConfig/caBundle","value":%q}]`,
			base64.StdEncoding.EncodeToString(bundle))
		crds := w.Metadata.Resource(world.CRDResource())
		patched, err := crds.Patch(ctx, crd.Name, types.JSONPatchType, patch, metav1.PatchOptions{})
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
