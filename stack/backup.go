package stack

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/internal/secrets"
	"github.com/stackctl/stackctl/internal/state"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/stages/atmosphere"
)

// Backup holds a cloud's stored secrets and its key Secrets.
type Backup = secrets.Backup

// Export collects all that the cluster has, whatever the config. It refuses if a stage has lost a key.
func (s *Session) Export(ctx context.Context) (Backup, error) {
	backup := Backup{Values: s.secrets.All()}
	if !s.secrets.Stored() {
		return backup, fmt.Errorf("the cluster at %s holds no secrets of stackctl's", s.client.Config.Host)
	}
	var keys, filled []kube.Ref
	for _, record := range s.records.All() {
		keys, filled = state.Union(keys, record.Keys), state.Union(filled, record.FilledKeys)
	}
	// A cloud that is imported has its keys before it has records.
	for _, name := range atmosphere.Names() {
		keys = state.Union(keys, atmosphere.KeySecretsOf(name))
	}
	for _, key := range keys {
		live, err := s.client.Core.CoreV1().Secrets(key.Namespace).Get(ctx, key.Name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) && !slices.Contains(filled, key) {
			continue
		} else if err != nil {
			return backup, fmt.Errorf("read the key %s: %w", key, err)
		}
		meta := metav1.ObjectMeta{
			Namespace: key.Namespace, Name: key.Name, Labels: live.Labels, Annotations: live.Annotations,
		}
		backup.Secrets = append(backup.Secrets, corev1.Secret{ObjectMeta: meta, Type: live.Type, Data: live.Data})
	}
	return backup, nil
}

// Import stores the secrets of a cloud that exists already, and lets up take that cloud over.
// It refuses to replace a stored secret with another value.
func (w Writer) Import(ctx context.Context, values map[string]string) error {
	var conflicts []error
	for name, value := range values {
		if w.secrets.Custom(name, func() (string, error) { return value, nil }) != value {
			conflicts = append(conflicts, fmt.Errorf("the cluster already holds another value for secret %s", name))
		}
	}
	if err := errors.Join(conflicts...); err != nil {
		return err
	}
	return w.saveCloud(ctx, true)
}

// Restore stores a backup. A key Secret that holds data is left as it is, since its keys may
// have rotated and be in use; Restore returns the names of those that differ from the backup.
func (w Writer) Restore(ctx context.Context, backup Backup) (left []string, err error) {
	if err := w.Import(ctx, backup.Values); err != nil {
		return nil, err
	}
	for _, secret := range backup.Secrets {
		live, err := w.client.SecretData(ctx, secret.Namespace, secret.Name)
		switch {
		case len(live) > 0 && !maps.EqualFunc(live, secret.Data, slices.Equal):
			left = append(left, secret.Namespace+"/"+secret.Name)
		case len(live) > 0:
		case err == nil || apierrors.IsNotFound(err):
			if err = w.client.EnsureNamespace(ctx, secret.Namespace); err == nil {
				err = w.client.PutSecret(ctx, &secret, false)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return left, nil
}
