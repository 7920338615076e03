// Package rook asks Ceph what Rook's objects do not show, and foresees what Rook would refuse to delete.
package rook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/wait"
)

const (
	apiVersion = "ceph.rook.io/v1"
	operator   = "rook-ceph-operator"
	// Ceph's tools wait for minutes when the monitors do not answer.
	askLimit = time.Minute
)

// tools runs Ceph's programs in the operator's pod, which has them, and the keys of each namespace's cluster.
type tools struct {
	client    *kube.Client
	pod       metav1.Object
	namespace string
}

func findTools(ctx context.Context, client *kube.Client, namespace string) (tools, error) {
	pods, err := client.View().List(ctx, kube.Core("Pod", "", ""), func(pod metav1.Object) bool {
		return strings.HasPrefix(pod.GetName(), operator+"-") && wait.PodReady(pod.(*corev1.Pod))
	})
	if err != nil {
		return tools{}, err
	}
	if len(pods) == 0 {
		return tools{}, errors.New("no pod of " + operator + " is ready: run stackctl up rook-ceph first")
	}
	return tools{client, pods[0], namespace}, nil
}

func (t tools) command(words ...string) []string {
	return append(words, fmt.Sprintf("--conf=/var/lib/rook/%s/%[1]s.config", t.namespace))
}

// byHand is the command as a user would type it.
func (t tools) byHand(words ...string) string {
	command := strings.Join(t.command(words...), " ")
	return fmt.Sprintf("kubectl -n %s exec deploy/%s -- %s", t.pod.GetNamespace(), operator, command)
}

// list runs a command that prints a JSON array.
func list[T any](ctx context.Context, t tools, words ...string) (items []T, err error) {
	ctx, cancel := context.WithTimeout(ctx, askLimit)
	defer cancel()
	output, err := t.client.Exec(ctx, t.pod.GetNamespace(), t.pod.GetName(), operator, nil, t.command(words...)...)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal([]byte(output), &items); err != nil {
		return nil, fmt.Errorf("read the output of %s: %w", words[0], err)
	}
	return items, nil
}

// PoolSize returns how many copies a pool of the namespace's cluster keeps, or 0 if there is no such pool.
func PoolSize(ctx context.Context, client *kube.Client, namespace, name string) (int64, error) {
	ceph, err := findTools(ctx, client, namespace)
	if err != nil {
		return 0, err
	}
	type pool struct {
		Name string `json:"pool_name"`
		Size int64  `json:"size"`
	}
	pools, err := list[pool](ctx, ceph, "ceph", "osd", "pool", "ls", "detail", "--format=json")
	for _, found := range pools {
		if found.Name == name {
			return found.Size, nil
		}
	}
	return 0, err
}
