package main

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

// provideLibvirtCertificates asks the chart's two issuers for certificates, and puts them where libvirt looks.
func provideLibvirtCertificates(ctx context.Context, c *cluster, _ []string) error {
	for issuer, files := range map[string]map[string][]string{
		"API": {
			"ca.crt":  {"CA/cacert.pem", "qemu/ca-cert.pem"},
			"tls.crt": {"libvirt/servercert.pem", "libvirt/clientcert.pem", "qemu/server-cert.pem", "qemu/client-cert.pem"},
			"tls.key": {
				"libvirt/private/serverkey.pem", "libvirt/private/clientkey.pem", "qemu/server-key.pem", "qemu/client-key.pem",
			},
		},
		"VNC": {
			"ca.crt":  {"libvirt-vnc/ca-cert.pem"},
			"tls.crt": {"libvirt-vnc/server-cert.pem"},
			"tls.key": {"libvirt-vnc/server-key.pem"},
		},
	} {
		name := os.Getenv("POD_NAME") + "-" + strings.ToLower(issuer)
		until(func() error { return c.requestCertificate(ctx, name, issuer) })
		until(func() error { return c.saveSecret(ctx, name, files) })
	}
	<-ctx.Done()
	return nil
}

func (c *cluster) requestCertificate(ctx context.Context, name, issuer string) error {
	host, err := os.Hostname()
	if err != nil {
		return err
	}
	certificate := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "cert-manager.io/v1", "kind": "Certificate",
		"spec": map[string]any{
			"secretName": name, "commonName": host, "usages": []string{"client auth", "server auth"},
			"dnsNames": []string{host}, "ipAddresses": []string{os.Getenv("POD_IP")},
			"issuerRef": map[string]string{
				"kind": os.Getenv(issuer + "_ISSUER_KIND"), "name": os.Getenv(issuer + "_ISSUER_NAME"),
			},
		},
	}}
	certificate.SetName(name)
	certificate.SetOwnerReferences([]metav1.OwnerReference{ownPod()})
	certificates := schema.GroupVersionResource{Group: "cert-manager.io", Version: "v1", Resource: "certificates"}
	return created(c.dynamic.Resource(certificates).Namespace(os.Getenv("POD_NAMESPACE")).
		Create(ctx, certificate, metav1.CreateOptions{}))
}

// saveSecret writes each entry to its files under /etc/pki, and has the Secret go with the pod.
func (c *cluster) saveSecret(ctx context.Context, name string, files map[string][]string) error {
	patch, err := json.Marshal(metav1.PartialObjectMetadata{
		ObjectMeta: metav1.ObjectMeta{OwnerReferences: []metav1.OwnerReference{ownPod()}},
	})
	if err != nil {
		return err
	}
	secrets := c.CoreV1().Secrets(os.Getenv("POD_NAMESPACE"))
	secret, err := secrets.Patch(ctx, name, types.MergePatchType, patch, metav1.PatchOptions{})
	if err != nil {
		return err
	}
	for key, paths := range files {
		for _, path := range paths {
			path = filepath.Join("/etc/pki", path)
			if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
				return err
			}
			if err := os.WriteFile(path, secret.Data[key], 0o644); err != nil {
				return err
			}
		}
	}
	return nil
}

func ownPod() metav1.OwnerReference {
	return metav1.OwnerReference{
		APIVersion: "v1", Kind: "Pod", Name: os.Getenv("POD_NAME"), UID: types.UID(os.Getenv("POD_UID")),
	}
}
