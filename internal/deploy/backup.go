package deploy

import (
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/internal/secrets"
)

// Export collects the stored secrets and the stages' key Secrets.
func (e *Engine) Export(ctx context.Context) (secrets.Backup, error) {
	backup := secrets.Backup{Values: e.secrets.All()}
	if !e.secrets.Stored() {
		return backup, fmt.Errorf("the cluster at %s holds no secrets of stackctl's", e.client.Config.Host)
	}
	for _, name := range e.Names() {
		for _, ref := range e.stages[name].KeySecrets {
			live, err := e.client.Core.CoreV1().Secrets(ref.Namespace).Get(ctx, ref.Name, metav1.GetOptions{})
			if apierrors.IsNotFound(err) && !e.records.get(name).Installed {
				continue
			} else if err != nil {
				return backup, fmt.Errorf("read %s's key Secret %s/%s: %w", name, ref.Namespace, ref.Name, err)
			}
			backup.Secrets = append(backup.Secrets, corev1.Secret{
				ObjectMeta: metav1.ObjectMeta{Namespace: live.Namespace, Name: live.Name, Labels: live.Labels, Annotations: live.Annotations},
				Type:       live.Type, Data: live.Data,
			})
		}
	}
	return backup, nil
}

// Restore stores a backup. A key Secret that holds data is left as it is, since its keys may
// have rotated and be in use; Restore returns the names of those that differ from the backup.
func (e *Engine) Restore(ctx context.Context, backup secrets.Backup) (left []string, err error) {
	if err := e.Import(ctx, backup.Values); err != nil {
		return nil, err
	}
	for _, secret := range backup.Secrets {
		live, err := e.client.SecretData(ctx, secret.Namespace, secret.Name)
		switch {
		case len(live) > 0 && !maps.EqualFunc(live, secret.Data, slices.Equal):
			left = append(left, secret.Namespace+"/"+secret.Name)
		case len(live) > 0:
		case err == nil || apierrors.IsNotFound(err):
			if err = e.ensureNamespace(ctx, secret.Namespace); err == nil {
				err = e.client.PutSecret(ctx, &secret, false)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return left, nil
}
