package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
)

// RefOf names an object.
func RefOf(object *unstructured.Unstructured) Ref {
	return Ref{
		APIVersion: object.GetAPIVersion(), Kind: object.GetKind(),
		Namespace: object.GetNamespace(), Name: object.GetName(),
	}
}

// Absent reports whether an error means that the object, or its whole kind, does not exist.
func Absent(err error) bool { return apierrors.IsNotFound(err) || errors.Is(err, ErrNotServed) }

// Write is one create or patch.
type Write struct {
	Ref
	// Patch is the kind of patch that Body holds. Without one, Body is an object to create.
	Patch types.PatchType
	Body  []byte
	// Manager replaces FieldManager for a write that must not make the object count as ours.
	Manager string
	// Warn, if set, is told of each field that the server does not know and drops.
	Warn func(message string)
}

// Send performs a write and returns the metadata that resulted.
func (c *Client) Send(ctx context.Context, write Write) (*metav1.PartialObjectMetadata, error) {
	request, err := c.writeRequest(ctx, write)
	if err != nil {
		return nil, err
	}
	// A CRD can run to a megabyte, which nobody needs to read back.
	request.SetHeader("Accept", "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json")
	written := &metav1.PartialObjectMetadata{}
	result := request.Do(ctx)
	for _, warning := range result.Warnings() {
		if write.Warn != nil && strings.Contains(warning.Text, "unknown field") {
			write.Warn(fmt.Sprintf("%s: %s was dropped", write.Ref, warning.Text))
		}
	}
	return written, decodeReply(result, func(body []byte) error { return json.Unmarshal(body, written) })
}

// DryRun returns the object that a write would leave.
func (c *Client) DryRun(ctx context.Context, write Write) (*unstructured.Unstructured, error) {
	request, err := c.writeRequest(ctx, write)
	if err != nil {
		return nil, err
	}
	result := &unstructured.Unstructured{}
	return result, decodeReply(request.Param("dryRun", metav1.DryRunAll).Do(Probing(ctx)), result.UnmarshalJSON)
}

func decodeReply(result rest.Result, decode func([]byte) error) error {
	if err := result.Error(); err != nil {
		return err
	}
	body, _ := result.Raw()
	return decode(body)
}

func (c *Client) writeRequest(ctx context.Context, write Write) (*rest.Request, error) {
	resource, err := c.Resolve(ctx, write.GVK())
	if err != nil {
		return nil, err
	}
	request := c.Core.Discovery().RESTClient().Verb(http.MethodPost).SetHeader("Content-Type", "application/json")
	if write.Patch != "" {
		request = c.Core.Discovery().RESTClient().Patch(write.Patch).Name(write.Name)
	}
	if write.Patch == types.ApplyPatchType {
		request.Param("force", "true")
	}
	request.AbsPath(versionPath(resource.GroupVersion())).NamespaceIfScoped(write.Namespace, resource.Namespaced)
	request.Param("fieldManager", cmp.Or(write.Manager, FieldManager)).Param("fieldValidation", write.validation())
	return request.Resource(resource.Resource).SetHeader("Accept", "application/json").Timeout(0).Body(write.Body), nil
}

func (w Write) validation() string {
	switch {
	case w.Custom():
		// The server would otherwise drop a field that the CRD lacks, with only a warning.
		return metav1.FieldValidationStrict
	case w.Warn != nil:
		return metav1.FieldValidationWarn
	}
	return metav1.FieldValidationIgnore
}

// Get reads an object from the server.
func (c *Client) Get(ctx context.Context, ref Ref) (*unstructured.Unstructured, error) {
	resource, err := c.Resolve(ctx, ref.GVK())
	if err != nil {
		return nil, err
	}
	objects := c.Dynamic.Resource(resource.GroupVersionResource).Namespace(ref.Namespace)
	return objects.Get(ctx, ref.Name, metav1.GetOptions{})
}

// Delete removes an object and, in the background, what it owns. With a UID it
// removes only that incarnation. One that is already gone is no error.
func (c *Client) Delete(ctx context.Context, ref Ref, uid types.UID) error {
	resource, err := c.Resolve(ctx, ref.GVK())
	if err == nil {
		options := metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}
		if uid != "" {
			options.Preconditions = metav1.NewUIDPreconditions(string(uid))
		}
		err = c.metadata.Resource(resource.GroupVersionResource).Namespace(ref.Namespace).Delete(ctx, ref.Name, options)
	}
	if err != nil && !Absent(err) && !apierrors.IsConflict(err) {
		return fmt.Errorf("delete %s: %w", ref, err)
	}
	return nil
}

// SecretData reads a Secret's data.
func (c *Client) SecretData(ctx context.Context, namespace, name string) (map[string][]byte, error) {
	secret, err := c.Core.CoreV1().Secrets(namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, fmt.Errorf("read Secret %s/%s: %w", namespace, name, err)
	}
	return secret.Data, nil
}

// PutSecret creates or replaces a Secret. The Lease admits one writer, so the write
// carries no precondition, and repeating it after a lost reply is harmless.
func (c *Client) PutSecret(ctx context.Context, secret *corev1.Secret, probablyExists bool) error {
	secrets := c.Core.CoreV1().Secrets(secret.Namespace)
	var err error
	if probablyExists {
		_, err = secrets.Update(ctx, secret, metav1.UpdateOptions{FieldManager: FieldManager})
	}
	if !probablyExists || apierrors.IsNotFound(err) {
		_, err = secrets.Create(ctx, secret, metav1.CreateOptions{FieldManager: FieldManager})
	}
	if apierrors.IsAlreadyExists(err) {
		_, err = secrets.Update(ctx, secret, metav1.UpdateOptions{FieldManager: FieldManager})
	}
	if err != nil {
		return fmt.Errorf("write Secret %s/%s: %w", secret.Namespace, secret.Name, err)
	}
	return nil
}

// CRD names a CustomResourceDefinition.
func CRD(name string) Ref {
	return Ref{APIVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinition", Name: name}
}

// Apps names a Deployment, StatefulSet or DaemonSet.
func Apps(kind, namespace, name string) Ref {
	return Ref{APIVersion: "apps/v1", Kind: kind, Namespace: namespace, Name: name}
}

// Core names an object of the core API group.
func Core(kind, namespace, name string) Ref {
	return Ref{APIVersion: "v1", Kind: kind, Namespace: namespace, Name: name}
}
