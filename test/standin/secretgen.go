package main

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"fmt"
	"strings"

	"golang.org/x/crypto/ssh"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/keyutil"
)

// generateSSHKeys is the part of secretgen-controller that Octavia uses.
func generateSSHKeys(ctx context.Context, c *cluster, _ []string) error {
	resource := schema.GroupVersionResource{Group: "secretgen.k14s.io", Version: "v1alpha1", Resource: "sshkeys"}
	keys := c.dynamic.Resource(resource)
	return reconcile(ctx, func() error {
		wanted, err := keys.List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		for _, key := range wanted.Items {
			if key.Object["status"] != nil {
				continue
			}
			if err := c.createSSHKey(ctx, &key); err != nil {
				return err
			}
			status := fmt.Appendf(nil, `{"status": {"observedGeneration": %d,
				"conditions": [{"type": "ReconcileSucceeded", "status": "True"}]}}`, key.GetGeneration())
			_, err := keys.Namespace(key.GetNamespace()).
				Patch(ctx, key.GetName(), types.MergePatchType, status, metav1.PatchOptions{}, "status")
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (c *cluster) createSSHKey(ctx context.Context, owner *unstructured.Unstructured) error {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return err
	}
	private, err := keyutil.MarshalPrivateKeyToPEM(key)
	if err != nil {
		return err
	}
	public, err := ssh.NewPublicKey(key.Public())
	if err != nil {
		return err
	}
	entries, _, err := unstructured.NestedStringMap(owner.Object, "spec", "secretTemplate", "stringData")
	if err != nil {
		return err
	}
	fill := strings.NewReplacer(
		"$(privateKey)", string(private),
		"$(authorizedKey)", string(ssh.MarshalAuthorizedKey(public)),
	)
	for name, text := range entries {
		entries[name] = fill.Replace(text)
	}
	secret := &corev1.Secret{StringData: entries, ObjectMeta: metav1.ObjectMeta{
		Name:            owner.GetName(),
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(owner, owner.GroupVersionKind())},
	}}
	return created(c.CoreV1().Secrets(owner.GetNamespace()).Create(ctx, secret, metav1.CreateOptions{}))
}
