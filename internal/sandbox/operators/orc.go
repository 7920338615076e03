package operators

import (
	"context"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/internal/sandbox/world"
)

const (
	orcGroup       = "openstack.k-orc.cloud"
	orcCredentials = "spec.cloudCredentialsRef.secretName"
)

// startORC guards the resources of each of ORC's CRDs, and their credentials, with a finalizer.
// No OpenStack resource is made for them.
func startORC(w *world.World) {
	var guarded sync.Map // the resource behind each finalizer
	w.CRDs.Each(func(_ context.Context, crd *metav1.PartialObjectMetadata) {
		plural, isORC := strings.CutSuffix(crd.Name, "."+orcGroup)
		if !isORC {
			return
		}
		kind, finalizer := plural+".v1alpha1."+orcGroup, orcGroup+"/"+strings.TrimSuffix(plural, "s")
		if _, again := guarded.LoadOrStore(finalizer, kind); !again {
			react := func(s *subject) (fields, error) { return orcResource(s, finalizer) }
			reaction{operator: orcController, resource: kind, finalizer: finalizer, react: react}.start(w)
		}
	})
	// ORC lifts its finalizer only from a Secret that is being deleted, not when the last user goes.
	w.Secrets.Reconcile(func(ctx context.Context, v *world.View, secret *corev1.Secret) error {
		if secret.DeletionTimestamp == nil || !w.Runs(v, orcController) {
			return nil
		}
		uses := func(user *unstructured.Unstructured) bool { return field(user, orcCredentials) == secret.Name }
		return setSecretFinalizers(ctx, w, secret, slices.DeleteFunc(slices.Clone(secret.Finalizers), func(name string) bool {
			kind, isORC := guarded.Load(name)
			return isORC && !slices.ContainsFunc(w.Custom(resource(kind.(string))).Find(v, secret.Namespace), uses)
		}))
	})
}

func setSecretFinalizers(ctx context.Context, w *world.World, secret *corev1.Secret, finalizers []string) error {
	if slices.Equal(secret.Finalizers, finalizers) {
		return nil
	}
	secret = secret.DeepCopy()
	secret.Finalizers = finalizers
	_, err := w.Core.CoreV1().Secrets(secret.Namespace).Update(ctx, secret, metav1.UpdateOptions{})
	return err
}

func orcResource(s *subject, finalizer string) (fields, error) {
	secret := s.secret(s.text(orcCredentials))
	if secret != nil && secret.DeletionTimestamp == nil && !slices.Contains(secret.Finalizers, finalizer) {
		guarded := append(slices.Clone(secret.Finalizers), finalizer)
		if err := setSecretFinalizers(s.ctx, s.world, secret, guarded); err != nil {
			return nil, err
		}
	}
	const message = "The resource is simulated"
	return fields{"conditions": []any{
		s.observed(s.condition("Available", true, "Success", message)),
		s.observed(s.condition("Progressing", false, "Success", message)),
	}}, nil
}
