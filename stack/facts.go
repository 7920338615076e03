package stack

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/version"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/state"
	"github.com/stackctl/stackctl/stack/spec"
)

func controllersOf(cfg *config.Stack) int {
	if cfg.Profile == config.ProfileHA {
		return 3
	}
	return 1
}

func offlineFacts(cfg *config.Stack) spec.Facts {
	facts := spec.Facts{KubernetesVersion: "v" + cmp.Or(cfg.Kubernetes.Version, config.DefaultKubernetesVersion)}
	facts.ServiceCIDR, _ = netip.ParsePrefix(cmp.Or(cfg.Kubernetes.ServiceCIDR, "10.96.0.0/12"))
	for _, node := range cfg.Nodes {
		facts.Nodes = append(facts.Nodes, spec.Node{
			Name: node.Name, Address: node.Address,
			Controller: node.Has(config.RoleController), Compute: node.Has(config.RoleCompute),
		})
	}
	for number := 1; len(cfg.Nodes) == 0 && number <= controllersOf(cfg); number++ {
		facts.Nodes = append(facts.Nodes, spec.Node{
			Name: fmt.Sprint("node", number), Address: fmt.Sprint("192.0.2.", 100+number), Controller: true, Compute: true,
		})
	}
	return facts
}

func (s *Session) loadVersionAndRange(ctx context.Context) error {
	var server version.Info
	text, err := s.client.Core.Discovery().RESTClient().Get().AbsPath("/version").DoRaw(ctx)
	if err == nil {
		err = json.Unmarshal(text, &server)
	}
	if err != nil {
		return fmt.Errorf("read the cluster's version: %w", err)
	}
	s.facts.KubernetesVersion = server.GitVersion
	api, err := s.client.Core.CoreV1().Services(metav1.NamespaceDefault).Get(ctx, "kubernetes", metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		// An API server that has only just started has not made it yet.
		return nil
	} else if err != nil {
		return fmt.Errorf("find the Service range: %w", err)
	}
	// This Service has the range's first address. Older clusters publish nothing more of it.
	first, err := netip.ParseAddr(api.Spec.ClusterIP)
	if err == nil && s.facts.ServiceCIDR.Addr().Next() != first {
		s.facts.ServiceCIDR = netip.PrefixFrom(first.Prev(), first.BitLen()-8)
	}
	return err
}

// rolesOf takes each node's roles from the config, or else from its labels. Only on a cluster
// that has neither does it choose: every usable node computes, and the first ones also control.
func (s *Session) rolesOf(live []corev1.Node) []spec.Node {
	slices.SortFunc(live, func(a, b corev1.Node) int { return strings.Compare(a.Name, b.Name) })
	nodes := make([]spec.Node, len(live))
	assigned := false
	for i, node := range live {
		nodes[i] = spec.Node{
			Name: node.Name, NoKVM: node.Labels[spec.NoKVMLabel] == "true", System: node.Status.NodeInfo.OSImage,
			Controller: node.Labels[spec.ControllerLabel] == "enabled", Compute: node.Labels[spec.ComputeLabel] == "enabled",
		}
		isInternal := func(a corev1.NodeAddress) bool { return a.Type == corev1.NodeInternalIP }
		if at := slices.IndexFunc(node.Status.Addresses, isInternal); at >= 0 {
			nodes[i].Address = node.Status.Addresses[at].Address
		}
		sameName := func(listed config.Node) bool { return listed.Name == node.Name }
		if at := slices.IndexFunc(s.Config.Nodes, sameName); at >= 0 {
			nodes[i].Controller = s.Config.Nodes[at].Has(config.RoleController)
			nodes[i].Compute = s.Config.Nodes[at].Has(config.RoleCompute)
		}
		assigned = assigned || nodes[i].Controller || nodes[i].Compute
	}
	if assigned && s.records.Get(spec.LabelStage).Phase != state.Installing {
		return nodes
	}
	controllers := 0
	for _, node := range nodes {
		if node.Controller {
			controllers++
		}
	}
	for i, node := range live {
		if nodes[i].Controller || nodes[i].Compute || slices.ContainsFunc(node.Spec.Taints, reserves) {
			continue
		}
		nodes[i].Compute = true
		if controllers < controllersOf(s.Config) {
			nodes[i].Controller = true
			controllers++
		}
	}
	return nodes
}

// reserves reports whether a taint keeps pods away on purpose, not just until the node is ready.
func reserves(taint corev1.Taint) bool {
	return taint.Effect != corev1.TaintEffectPreferNoSchedule &&
		!strings.HasPrefix(taint.Key, "node.kubernetes.io/") && !strings.HasPrefix(taint.Key, "node.cilium.io/")
}

// roomToOverlap is above the pods that the whole stack has when every stage and hook starts at once.
// With less, pods that only wait can fill the nodes and shut out the Jobs that they wait for.
const roomToOverlap = 220

// podRoom adds up how many pods the controllers may run. Both lists are in the same order.
func podRoom(live []corev1.Node, roles []spec.Node) (room int64) {
	for i, node := range live {
		if roles[i].Controller {
			room += node.Status.Allocatable.Pods().Value()
		}
	}
	return room
}
