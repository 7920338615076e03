package atmosphere

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/source"
	"github.com/stackctl/stackctl/internal/spec"
)

func (c *catalogue) ciliumStage() spec.Stage {
	chart := releaseStep(metav1.NamespaceSystem, "cilium", func(ctx context.Context, env *spec.Env) ([]config.Values, error) {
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
	})
	chart.Chart.Source, chart.Chart.Dir = source.Kubernetes, "roles/cilium/files/chart"
	return spec.Stage{Name: "cilium", Summary: "Pod network", Estimate: 40 * time.Second, Steps: []spec.Step{chart}}
}

// podRanges keeps a running Cilium's pool: its nodes and pods already hold addresses from it.
func (c *catalogue) podRanges(ctx context.Context, env *spec.Env) ([]string, error) {
	configured := []string{c.cfg.Kubernetes.PodCIDR}
	live, err := liveConfigMap(ctx, env, metav1.NamespaceSystem, "cilium-config")
	inUse := strings.Fields(live["cluster-pool-ipv4-cidr"])
	if len(inUse) == 0 {
		return configured, err
	}
	if len(c.cfg.Nodes) > 0 && !slices.Equal(inUse, configured) {
		env.Notice(fmt.Sprintf("pods keep the range %s: kubernetes.podCIDR applies only to a new cluster", strings.Join(inUse, " ")))
	}
	return inUse, nil
}
