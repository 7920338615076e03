package kube

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/remotecommand"
	"k8s.io/utils/ptr"
)

func (c *Client) podRequest(namespace, pod, subresource string) *rest.Request {
	return c.Core.CoreV1().RESTClient().Post().Namespace(namespace).Resource("pods").Name(pod).SubResource(subresource)
}

// streamURL holds a stream back as the transport does a write: either can change the cloud.
func (c *Client) streamURL(ctx context.Context, request *rest.Request) (*url.URL, error) {
	return request.URL(), c.transport.awaitLease(ctx)
}

// Exec runs a command in a container and returns its standard output. The command
// reaches the audit log, so secrets belong on stdin.
func (c *Client) Exec(
	ctx context.Context, namespace, pod, container string, stdin io.Reader, command ...string,
) (string, error) {
	options := &corev1.PodExecOptions{
		Container: container, Command: command,
		Stdin: stdin != nil, Stdout: true, Stderr: true,
	}
	target, err := c.streamURL(ctx, c.podRequest(namespace, pod, "exec").VersionedParams(options, scheme.ParameterCodec))
	if err != nil {
		return "", err
	}
	executor, err := remotecommand.NewSPDYExecutor(c.Config, http.MethodPost, target)
	if err != nil {
		return "", err
	}
	var stdout, stderr bytes.Buffer
	streams := remotecommand.StreamOptions{Stdin: stdin, Stdout: &stdout, Stderr: &stderr}
	if err := executor.StreamWithContext(ctx, streams); err != nil {
		if ctx.Err() != nil {
			return "", context.Cause(ctx)
		}
		return "", fmt.Errorf("run %s in pod %s/%s: %w: %s",
			command[0], namespace, pod, err, strings.TrimSpace(stderr.String()))
	}
	return stdout.String(), nil
}

// LogTail returns a container's last log lines.
func (c *Client) LogTail(
	ctx context.Context, namespace, pod, container string, lines int64, previous bool,
) (string, error) {
	options := &corev1.PodLogOptions{
		Container: container, TailLines: &lines, Previous: previous, LimitBytes: new(int64(1 << 20)),
	}
	text, err := c.Core.CoreV1().Pods(namespace).GetLogs(pod, options).DoRaw(Patience(ctx, 0))
	if err != nil {
		return "", err
	}
	return c.MaskOutput(ctx, namespace, pod, strings.TrimSpace(string(text)))
}

// MaskOutput makes what a pod's programs printed safe to show.
func (c *Client) MaskOutput(ctx context.Context, namespace, pod, text string) (string, error) {
	if c.MaskLog == nil {
		return text, nil
	}
	secrets, err := c.secretsOf(ctx, namespace, pod)
	if err != nil {
		return "", err
	}
	return c.MaskLog(text, secrets), nil
}

// secretsOf returns the data of the Secrets that a pod mounts or takes variables from.
func (c *Client) secretsOf(ctx context.Context, namespace, name string) (secrets []map[string][]byte, err error) {
	pod, err := c.Core.CoreV1().Pods(namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	for name := range SecretNames(pod.Spec) {
		data, err := c.SecretData(ctx, namespace, name)
		if err != nil && !Absent(err) {
			return nil, err
		}
		secrets = append(secrets, data)
	}
	return secrets, nil
}

// SecretNames are those of the Secrets that a pod mounts or takes variables from.
func SecretNames(pod corev1.PodSpec) map[string]bool {
	names := map[string]bool{}
	for _, volume := range pod.Volumes {
		names[ptr.Deref(volume.Secret, corev1.SecretVolumeSource{}).SecretName] = true
		for _, source := range ptr.Deref(volume.Projected, corev1.ProjectedVolumeSource{}).Sources {
			names[ptr.Deref(source.Secret, corev1.SecretProjection{}).Name] = true
		}
	}
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		for _, source := range container.EnvFrom {
			names[ptr.Deref(source.SecretRef, corev1.SecretEnvSource{}).Name] = true
		}
		for _, variable := range container.Env {
			if from := variable.ValueFrom; from != nil && from.SecretKeyRef != nil {
				names[from.SecretKeyRef.Name] = true
			}
		}
	}
	delete(names, "")
	return names
}
