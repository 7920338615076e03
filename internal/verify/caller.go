package verify

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/internal/ensure"
	"github.com/stackctl/stackctl/internal/openstack"
	"github.com/stackctl/stackctl/kube"
)

// connectScript prints how a TCP connection to an address and port went. Every image of Neutron has Python.
const connectScript = `import errno, socket, sys
s = socket.socket()
s.settimeout(3)
print(errno.errorcode.get(s.connect_ex((sys.argv[1], int(sys.argv[2]))), "connected"))`

// caller calls a floating IP from the cloud's nodes, since the machine that runs stackctl may have no route to it.
type caller struct {
	client  *kube.Client
	address netip.Addr
	// pods use their node's network. They take turns, and one answer is enough.
	pods     []corev1.Pod
	calls    int
	answered bool
}

func newCaller(ctx context.Context, client *kube.Client, address netip.Addr) (*caller, error) {
	neutron := metav1.ListOptions{LabelSelector: "application=neutron"}
	list, err := client.Core.CoreV1().Pods(openstack.Namespace).List(ctx, neutron)
	if err != nil {
		return nil, fmt.Errorf("list Neutron's pods: %w", err)
	}
	pods := ensure.Keep(list.Items, func(pod corev1.Pod) bool {
		return pod.Spec.HostNetwork && runningContainer(pod) != ""
	})
	// Where a node is the external network's gateway, no other has a route to it.
	isGateway := func(pod corev1.Pod) bool { return pod.Labels["component"] == "external-gateway" }
	if slices.ContainsFunc(pods, isGateway) {
		pods = ensure.Keep(pods, isGateway)
	}
	if len(pods) == 0 {
		return nil, errors.New("no pod of Neutron runs on a node's network, so there is nowhere to call it from")
	}
	return &caller{client: client, address: address, pods: pods}, nil
}

func runningContainer(pod corev1.Pod) string {
	for _, container := range pod.Status.ContainerStatuses {
		if container.State.Running != nil && pod.DeletionTimestamp == nil {
			return container.Name
		}
	}
	return ""
}

// call passes on a reset too: only a guest that has its address sends one.
func (c *caller) call(ctx context.Context) error {
	if c.answered {
		return nil
	}
	pod := c.pods[c.calls%len(c.pods)]
	c.calls++
	output, err := c.client.Exec(ctx, pod.Namespace, pod.Name, runningContainer(pod), nil,
		"python3", "-I", "-S", "-c", connectScript, c.address.String(), strconv.Itoa(openstack.TrialPort))
	if err != nil {
		return err
	}
	result := strings.TrimSpace(output)
	if c.answered = result == "connected" || result == "ECONNREFUSED"; c.answered {
		return nil
	}
	if result == "EAGAIN" || result == "EWOULDBLOCK" {
		result = "timed out"
	}
	return fmt.Errorf("node %s got no answer from port %d: %s", pod.Spec.NodeName, openstack.TrialPort, result)
}
