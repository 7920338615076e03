package kubelet

import (
	"context"
	"fmt"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/internal/sandbox/pace"
	"github.com/stackctl/stackctl/internal/sandbox/world"
)

const (
	kubeletPort       = 10250
	controlPlaneNodes = 3
	networkNotReady   = "container runtime network not ready: NetworkReady=false reason:NetworkPluginNotReady " +
		"message:Network plugin returns error: cni plugin not initialized"
)

type node struct {
	index         int
	name, address string
	// pulls maps an image to a channel that is closed once the node has it.
	pulls     sync.Map
	pullSlots chan struct{}
}

// newNode takes its address from a range that is reserved for documentation.
func newNode(index int) *node {
	return &node{
		index: index, name: fmt.Sprintf("node-%d", index+1), address: fmt.Sprintf("198.51.100.%d", index+11),
		pullSlots: make(chan struct{}, pace.ParallelPulls),
	}
}

// object is the Node as kubeadm registers it, without the control plane's taint.
func (n *node) object(version string, options Options) *corev1.Node {
	size := corev1.ResourceList{
		corev1.ResourceCPU:              resource.MustParse("16"),
		corev1.ResourceMemory:           resource.MustParse("64Gi"),
		corev1.ResourceEphemeralStorage: resource.MustParse("500Gi"),
		corev1.ResourcePods:             *resource.NewQuantity(int64(options.MaxPods), resource.DecimalSI),
	}
	object := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: n.name, Labels: map[string]string{
			corev1.LabelHostname: n.name, corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64",
		}},
		Status: corev1.NodeStatus{
			Capacity: size, Allocatable: size,
			Conditions: nodeConditions(options.CNI),
			Addresses: []corev1.NodeAddress{
				{Type: corev1.NodeInternalIP, Address: n.address},
				{Type: corev1.NodeHostName, Address: n.name},
			},
			DaemonEndpoints: corev1.NodeDaemonEndpoints{KubeletEndpoint: corev1.DaemonEndpoint{Port: kubeletPort}},
			NodeInfo: corev1.NodeSystemInfo{
				KubeletVersion: version, OperatingSystem: "linux", Architecture: "amd64",
				OSImage: "simulated", ContainerRuntimeVersion: "simulated://0",
			},
		},
	}
	if n.index < controlPlaneNodes {
		object.Labels["node-role.kubernetes.io/control-plane"] = ""
	}
	if !options.CNI {
		object.Spec.Taints = []corev1.Taint{{Key: corev1.TaintNodeNotReady, Effect: corev1.TaintEffectNoSchedule}}
	}
	return object
}

func nodeConditions(networked bool) []corev1.NodeCondition {
	ready := corev1.NodeCondition{
		Type: corev1.NodeReady, LastHeartbeatTime: metav1.Now(), LastTransitionTime: metav1.Now(),
	}
	ready.Status, ready.Reason, ready.Message = corev1.ConditionFalse, "KubeletNotReady", networkNotReady
	if networked {
		ready.Status, ready.Reason, ready.Message = corev1.ConditionTrue, "KubeletReady", "kubelet is posting ready status"
	}
	return []corev1.NodeCondition{ready}
}

// networked says whether a network plugin is ready on the node.
func (k *Kubelets) networked(v *world.View, n *node) bool {
	plugins := []string{"cilium", "calico-node", "kube-flannel-ds", "cni"}
	return k.options.CNI || slices.ContainsFunc(plugins, func(plugin string) bool {
		return slices.ContainsFunc(k.world.Instances(v, plugin), func(p *corev1.Pod) bool {
			return p.Spec.NodeName == n.name
		})
	})
}

// awaitNetwork makes the node ready for good, since a plugin's configuration outlasts its pod.
func (k *Kubelets) awaitNetwork(ctx context.Context, n *node) {
	nodes := k.world.Core.CoreV1().Nodes()
	_ = k.world.Until(ctx, func(v *world.View) (bool, error) {
		if !k.networked(v, n) {
			return false, nil
		}
		object, err := nodes.Get(ctx, n.name, metav1.GetOptions{})
		if err != nil {
			return false, err
		}
		object.Status.Conditions = nodeConditions(true)
		if object, err = nodes.UpdateStatus(ctx, object, metav1.UpdateOptions{}); err != nil {
			return false, err
		}
		object.Spec.Taints = slices.DeleteFunc(object.Spec.Taints, func(t corev1.Taint) bool {
			return t.Key == corev1.TaintNodeNotReady
		})
		_, err = nodes.Update(ctx, object, metav1.UpdateOptions{})
		return true, err
	})
}
