package sandbox

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
)

// marker names the ConfigMap in kube-public that only a sandbox has.
const marker = "stackctl-sandbox"

// Recognise says whether the client talks to a sandbox, by whatever address, proxy or user.
func Recognise(ctx context.Context, client kubernetes.Interface) (bool, error) {
	_, err := client.CoreV1().ConfigMaps(metav1.NamespacePublic).Get(ctx, marker, metav1.GetOptions{})
	switch {
	case err == nil:
		return true, nil
	// A sandbox lets every user read its marker, so a refusal comes from a real cluster.
	case apierrors.IsNotFound(err), apierrors.IsForbidden(err):
		return false, nil
	default:
		return false, fmt.Errorf("find out whether the cluster is a sandbox: %w", err)
	}
}

func mark(ctx context.Context, client kubernetes.Interface) error {
	meta, create := metav1.ObjectMeta{Name: marker, Namespace: metav1.NamespacePublic}, metav1.CreateOptions{}
	_, err := client.RbacV1().Roles(meta.Namespace).Create(ctx, &rbacv1.Role{
		ObjectMeta: meta,
		Rules: []rbacv1.PolicyRule{{
			APIGroups: []string{""}, Resources: []string{"configmaps"}, ResourceNames: []string{marker},
			Verbs: []string{"get"},
		}},
	}, create)
	if err != nil {
		return err
	}
	_, err = client.RbacV1().RoleBindings(meta.Namespace).Create(ctx, &rbacv1.RoleBinding{
		ObjectMeta: meta,
		RoleRef:    rbacv1.RoleRef{Kind: "Role", Name: marker},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.GroupKind, Name: "system:authenticated"}},
	}, create)
	if err != nil {
		return err
	}
	configMap := &corev1.ConfigMap{ObjectMeta: meta, Immutable: new(true)}
	_, err = client.CoreV1().ConfigMaps(meta.Namespace).Create(ctx, configMap, create)
	return err
}
