package network

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/stackctl/stackctl/internal/sandbox/operators"
	"github.com/stackctl/stackctl/internal/sandbox/servers"
)

// breaks is the annotation, on any ready pod of the cloud, that lists its faults.
const breaks = "sandbox.stackctl/breaks"

// Broken says whether a pod's annotation asks for a fault.
func (n *Network) Broken(fault servers.Fault) bool {
	return slices.ContainsFunc(n.world.ReadyPods(nil, cloudNamespace), func(pod *corev1.Pod) bool {
		return slices.Contains(strings.Split(pod.Annotations[breaks], ","), string(fault))
	})
}

// Output is what a command in a pod prints. Python's connection to an address and port is answered here.
func (n *Network) Output(pod *corev1.Pod, command []string) string {
	if len(command) < 3 || command[0] != "python3" || !strings.Contains(command[len(command)-3], "connect_ex") {
		return operators.Output(n.world, pod, command)
	}
	if pod.Spec.HostNetwork && n.cloud.Answers(command[len(command)-2], command[len(command)-1]) {
		return "connected\n"
	}
	return "EAGAIN\n"
}
