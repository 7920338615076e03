package atmosphere

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/source"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/wait"
)

func (c *catalogue) ciliumStage() spec.Stage {
	layers := func(ctx context.Context, env *spec.Env) ([]config.Values, error) {
		ranges, err := c.podRanges(ctx, env)
		operator := c.repositoryImage("cilium_operator")
		if name := parseImage(c.image("cilium_operator")).name(); strings.HasSuffix(name, "-generic") {
			operator["repository"] = strings.TrimSuffix(name, "-generic") // the chart appends it
		} else {
			operator["override"] = c.image("cilium_operator")
		}
		return []config.Values{
			valueAt("image", c.repositoryImage("cilium_node")),
			valueAt("operator.image", operator),
			valuesIf(!c.ha(), valueAt("operator.replicas", int64(1))),
			valueAt("ipam.operator.clusterPoolIPv4PodCIDRList", anyList(ranges...)),
		}, err
	}
	chart := releaseStep(metav1.NamespaceSystem, "cilium", layers)
	chart.Chart.Source, chart.Chart.Dir = source.Kubernetes, "roles/cilium/files/chart"
	// Other controllers lift these a while after the agent is ready. Until then a DaemonSet wants no pod, and looks ready.
	chart.Wait = []wait.Target{wait.Untainted(corev1.TaintNodeNotReady), wait.Untainted("node.cilium.io/agent-not-ready")}
	return spec.Stage{Name: "cilium", Summary: "Pod network", Estimate: 40 * time.Second, Steps: []spec.Step{chart}}
}

// podRanges keeps a running Cilium's pool, because its nodes and pods hold addresses from it.
func (c *catalogue) podRanges(ctx context.Context, env *spec.Env) ([]string, error) {
	configured := c.cfg.Kubernetes.PodCIDR
	live, err := liveConfigMap(ctx, env, metav1.NamespaceSystem, "cilium-config")
	if err != nil {
		return nil, err
	}
	if inUse := strings.Fields(live["cluster-pool-ipv4-cidr"]); len(inUse) > 0 {
		if configured != "" && !slices.Contains(inUse, configured) {
			env.Notice("pods keep the range " + strings.Join(inUse, " ") + ": kubernetes.podCIDR applies only to a new cluster")
		}
		return inUse, nil
	}
	if configured != "" {
		return []string{configured}, nil
	}
	subnet, err := kubeadmPodSubnet(ctx, env)
	return []string{cmp.Or(subnet, config.DefaultPodCIDR)}, err
}

// kubeadmPodSubnet is the IPv4 range that kube-proxy takes for the pods', if kubeadm was given one.
func kubeadmPodSubnet(ctx context.Context, env *spec.Env) (string, error) {
	live, err := liveConfigMap(ctx, env, metav1.NamespaceSystem, "kubeadm-config")
	if err != nil {
		return "", err
	}
	var cluster struct{ Networking struct{ PodSubnet string } }
	if err := yaml.Unmarshal([]byte(live["ClusterConfiguration"]), &cluster); err != nil {
		return "", fmt.Errorf("read configmap kube-system/kubeadm-config: %w", err)
	}
	for subnet := range strings.SplitSeq(cluster.Networking.PodSubnet, ",") {
		if !strings.Contains(subnet, ":") {
			return subnet, nil
		}
	}
	return "", nil
}
