package atmosphere

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/stack/spec"
)

// nodeLabelsStage is an action because the Nodes and CoreDNS belong to the cluster: down must not delete them.
func nodeLabelsStage() spec.Stage {
	find := func(ctx context.Context, env *spec.Env) ([]clusterEdit, error) {
		labels, err := missingNodeLabels(ctx, env)
		if err != nil {
			return nil, err
		}
		placement, err := coreDNSPlacement(ctx, env)
		return append(labels, placement...), err
	}
	return spec.Stage{
		Name: "node-labels", Summary: "Node labels by role, and CoreDNS on the controllers", Estimate: time.Second,
		Steps: []spec.Step{editStep("labels", "label the nodes by role", find)},
	}
}

func roleLabels(node spec.Node) map[string]string {
	labels := map[string]string{}
	if node.Controller {
		labels[spec.ControllerLabel], labels[openVSwitchLabel] = "enabled", "enabled"
	}
	if node.Compute {
		labels[spec.ComputeLabel], labels[openVSwitchLabel] = "enabled", "enabled"
	}
	return labels
}

// missingNodeLabels only adds: taking a label away would evict a running cloud's pods.
func missingNodeLabels(ctx context.Context, env *spec.Env) ([]clusterEdit, error) {
	nodes := env.Cluster.Core.CoreV1().Nodes()
	live, err := nodes.List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, fmt.Errorf("list nodes: %w", err)
	}
	present := map[string]map[string]string{}
	for _, node := range live.Items {
		present[node.Name] = node.Labels
	}
	var edits []clusterEdit
	for _, node := range env.Facts.Nodes {
		missing := roleLabels(node)
		maps.DeleteFunc(missing, func(key, value string) bool { return present[node.Name][key] == value })
		if len(missing) == 0 {
			continue
		}
		patch, err := json.Marshal(valueAt("metadata.labels", missing))
		if err != nil {
			return nil, err
		}
		edits = append(edits, clusterEdit{
			summary: fmt.Sprintf("label node %s with %s", node.Name, strings.Join(slices.Sorted(maps.Keys(missing)), ", ")),
			apply: func(ctx context.Context) error {
				asGuest := metav1.PatchOptions{FieldManager: kube.GuestManager}
				_, err := nodes.Patch(ctx, node.Name, types.MergePatchType, patch, asGuest)
				return err
			},
		})
	}
	return edits, nil
}

func coreDNSPlacement(ctx context.Context, env *spec.Env) ([]clusterEdit, error) {
	if !slices.ContainsFunc(env.Facts.Nodes, func(node spec.Node) bool { return node.Controller }) {
		return nil, nil
	}
	deployments := env.Cluster.Core.AppsV1().Deployments(metav1.NamespaceSystem)
	live, err := deployments.Get(ctx, "coredns", metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("read deployment kube-system/coredns: %w", err)
	case live.Spec.Template.Spec.NodeSelector[spec.ControllerLabel] == "enabled":
		return nil, nil
	}
	patch, err := json.Marshal(valueAt("spec.template.spec.nodeSelector", onControllers()))
	return []clusterEdit{{summary: "run CoreDNS on the controllers", apply: func(ctx context.Context) error {
		asGuest := metav1.PatchOptions{FieldManager: kube.GuestManager}
		_, err := deployments.Patch(ctx, live.Name, types.MergePatchType, patch, asGuest)
		return err
	}}}, err
}

// onControllers is the node selector of everything that is not per node.
func onControllers() config.Values { return config.Values{spec.ControllerLabel: "enabled"} }
