package cluster

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/remotecommand"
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
func (c *Client) Exec(ctx context.Context, namespace, pod, container string, stdin io.Reader, command ...string) (string, error) {
	options := &corev1.PodExecOptions{Container: container, Command: command, Stdin: stdin != nil, Stdout: true, Stderr: true}
	target, err := c.streamURL(ctx, c.podRequest(namespace, pod, "exec").VersionedParams(options, scheme.ParameterCodec))
	if err != nil {
		return "", err
	}
	executor, err := remotecommand.NewSPDYExecutor(c.Config, http.MethodPost, target)
	if err != nil {
		return "", err
	}
	var stdout, stderr bytes.Buffer
	if err := executor.StreamWithContext(ctx, remotecommand.StreamOptions{Stdin: stdin, Stdout: &stdout, Stderr: &stderr}); err != nil {
		if ctx.Err() != nil {
			return "", context.Cause(ctx)
		}
		return "", fmt.Errorf("run %s in pod %s/%s: %w: %s", command[0], namespace, pod, err, strings.TrimSpace(stderr.String()))
	}
	return stdout.String(), nil
}

// LogTail returns a container's last log lines.
func (c *Client) LogTail(ctx context.Context, namespace, pod, container string, lines int64, previous bool) (string, error) {
	options := &corev1.PodLogOptions{Container: container, TailLines: &lines, Previous: previous, LimitBytes: new(int64(1 << 20))}
	text, err := c.Core.CoreV1().Pods(namespace).GetLogs(pod, options).DoRaw(Patience(ctx, 0))
	return strings.TrimSpace(string(text)), err
}
