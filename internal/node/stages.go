// Package node takes bare Linux machines to a Kubernetes cluster: the host and kubernetes stages.
//
// One script surveys a machine. Pure functions compare the survey with the config and
// list the changes, which plan shows and up makes.
package node

import (
	"context"
	"time"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
)

// Options are what the stages need from the rest of the stack.
type Options struct {
	// Kubeconfig is where the cluster's credentials are written.
	Kubeconfig string
	// Workload describes the stages that follow. It is called only while a node is being set up, and may be nil.
	Workload func(ctx context.Context) (Workload, error)
}

// Stages returns the host and kubernetes stages, or nothing for a config without nodes.
func Stages(cfg *config.Stack, options Options) []spec.Stage {
	if len(cfg.Nodes) == 0 {
		return nil
	}
	f := newFleet(cfg, options)
	return []spec.Stage{{
		Name: "host", Summary: "Packages, kernel settings, containerd and the kubelet",
		OnNodes: true, Estimate: time.Minute, Timeout: 30 * time.Minute,
		Steps: []spec.Step{
			{Name: "preflight", Action: &spec.Action{
				Summary: "check the nodes",
				Pending: func(ctx context.Context, env *spec.Env) ([]string, error) { return nil, f.preflight(ctx, env) },
				Run:     f.preflight,
				Undo:    f.forget,
			}},
			f.partsStep("packages", "install the distribution's packages", packageParts),
			f.partsStep("kernel", "load kernel modules and set sysctls", kernelParts),
			f.partsStep("containerd", "install and start containerd", containerdParts),
			f.partsStep("images", "start pulling images", f.imageParts),
			f.partsStep("loop-device", "attach Ceph's loop file", loopParts),
			f.partsStep("kubelet", "install the kubelet and kubeadm", kubeletParts),
		},
	}, {
		Name: "kubernetes", Summary: "The cluster, by kubeadm", Needs: []string{"host"},
		OnNodes: true, Estimate: time.Minute, Timeout: 30*time.Minute + time.Duration(len(cfg.Nodes))*5*time.Minute,
		Steps: []spec.Step{
			f.partsStep("patches", "write kubeadm's patches", patchParts),
			f.step("init", "create the cluster", f.initChanges, nil),
			f.step("controllers", "join the other controllers", f.joinChanges(true), f.reset(true)),
			f.partsStep("kube-vip", "run kube-vip on the controllers", vipParts),
			f.step("computes", "join the computes", f.joinChanges(false), f.reset(false)),
			f.step("volumes", "unmount Ceph's volumes before a reset", func(*machine) []change { return nil }, releaseVolumes),
			{Name: "kubeconfig", Action: &spec.Action{
				Summary: "write the kubeconfig",
				Pending: f.pendingKubeconfig, Run: f.writeKubeconfig, Undo: f.removeKubeconfig,
			}},
		},
	}}
}
