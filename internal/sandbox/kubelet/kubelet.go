// Package kubelet simulates nodes. A pod starts only when a real one could.
package kubelet

import (
	"context"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/internal/sandbox/world"
)

// Options configure the nodes.
type Options struct {
	Nodes, MaxPods int
	// CNI says that pod networking works from the start.
	CNI bool
	// Work does what a pod's program does before it is ready or, in a Job, before it ends.
	// It is called until it succeeds, and its errors are the pod's log.
	Work func(ctx context.Context, pod *corev1.Pod) error
	// Serve answers a port-forward to a ready pod, until the context ends.
	Serve func(ctx context.Context, pod *corev1.Pod, port int, conn net.Conn)
	// Output is what a command that is run in a pod prints.
	Output func(pod *corev1.Pod, command []string) string
}

// Kubelets are those of all nodes.
type Kubelets struct {
	world     *world.World
	options   Options
	nodes     map[string]*node
	addresses atomic.Uint32

	mu    sync.Mutex
	pods  map[string]*pod
	execs []Exec
}

// New prepares the kubelets.
func New(w *world.World, options Options) *Kubelets {
	k := &Kubelets{world: w, options: options, nodes: map[string]*node{}, pods: map[string]*pod{}}
	for i := range options.Nodes {
		n := newNode(i)
		k.nodes[n.name] = n
	}
	return k
}

// Start registers the nodes and runs their pods until the world stops.
func (k *Kubelets) Start(ctx context.Context) error {
	version, err := k.world.Core.Discovery().ServerVersion()
	if err != nil {
		return err
	}
	for _, n := range k.nodes {
		nodeObject := n.object(version.GitVersion, k.options)
		if _, err := k.world.Core.CoreV1().Nodes().Create(ctx, nodeObject, metav1.CreateOptions{}); err != nil {
			return fmt.Errorf("register %s: %w", n.name, err)
		}
		if !k.options.CNI {
			k.world.Go(func(ctx context.Context) { k.awaitNetwork(ctx, n) })
		}
	}
	k.world.Pods.Each(k.manage)
	return nil
}

// manage follows one pod from its creation to its removal.
func (k *Kubelets) manage(ctx context.Context, object *corev1.Pod) {
	until := func(reached func(*corev1.Pod) bool) error {
		return k.world.Until(ctx, func(v *world.View) (bool, error) {
			current := k.world.Pods.Current(v, object)
			if current != nil {
				object = current
			}
			return current != nil && reached(current), nil
		})
	}
	if until(func(p *corev1.Pod) bool { return k.nodes[p.Spec.NodeName] != nil }) != nil {
		return
	}
	p := k.admit(object)
	defer k.forget(p)

	life, kill := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { _ = p.run(life) })
	err := until(func(p *corev1.Pod) bool { return p.DeletionTimestamp != nil })
	kill()
	running.Wait()
	if err == nil && p.terminate(ctx) == nil {
		_ = k.world.Until(ctx, func(*world.View) (bool, error) {
			options := metav1.NewPreconditionDeleteOptions(string(object.UID))
			options.GracePeriodSeconds = new(int64(0))
			err := k.world.Core.CoreV1().Pods(object.Namespace).Delete(ctx, object.Name, *options)
			if apierrors.IsNotFound(err) {
				err = nil
			}
			return true, err
		})
	}
}

func (k *Kubelets) admit(object *corev1.Pod) *pod {
	n := k.nodes[object.Spec.NodeName]
	address := n.address
	if !object.Spec.HostNetwork {
		serial := k.addresses.Add(1) - 1
		address = fmt.Sprintf("10.0.%d.%d", serial/250%256, serial%250+2)
	}
	p := newPod(k, n, object, address)
	k.mu.Lock()
	defer k.mu.Unlock()
	k.pods[object.Namespace+"/"+object.Name] = p
	return p
}

func (k *Kubelets) forget(p *pod) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if key := p.object.Namespace + "/" + p.object.Name; k.pods[key] == p {
		delete(k.pods, key)
	}
}

func (k *Kubelets) find(namespace, name string) *pod {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.pods[namespace+"/"+name]
}

// Placed says whether a pod of a program is on a node, ready or not.
func (k *Kubelets) Placed(program string) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, p := range k.pods {
		if world.Program(p.object) == program {
			return true
		}
	}
	return false
}

// Readiness is a span of time in which a pod is ready.
type Readiness struct {
	Pod   *corev1.Pod
	Since time.Time
	// Lasts ends when the pod turns unready.
	Lasts context.Context
}

// Ready returns a pod's present readiness, or nil.
func (k *Kubelets) Ready(namespace, name string) *Readiness {
	if p := k.find(namespace, name); p != nil {
		if readiness := p.readiness.Load(); readiness != nil && readiness.Lasts.Err() == nil {
			return readiness
		}
	}
	return nil
}
