package atmosphere

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/spec"
	"github.com/stackctl/stackctl/wait"
)

// existingCephStep connects Rook to the cluster, for the gateway and the pool behind claims.
func (c *catalogue) existingCephStep() spec.Step {
	step := c.cephReleaseStep([]string{"ceph-existing"})
	step.Wait = []wait.Target{wait.Field(cephClusters, openStackNamespace, cephCluster, "status.phase", "Connected")}
	return step
}

func (c *catalogue) rookConnection(ctx context.Context, env *spec.Env) ([]*unstructured.Unstructured, error) {
	existing := c.cfg.Storage.ExistingCeph
	var monitors []string
	for i, monitor := range c.cephIdentity(env).monitors {
		monitors = append(monitors, fmt.Sprintf("mon%d=%s", i, monitor))
	}
	endpoints := config.Values{"data": strings.Join(monitors, ","), "mapping": "{}", "maxMonId": "0"}
	// The list only gets Rook started: it then rewrites it to follow the quorum.
	live, err := liveConfigMap(ctx, env, openStackNamespace, rookEndpoints)
	for key := range endpoints {
		if value, ok := live[key]; ok {
			endpoints[key] = value
		}
	}
	return []*unstructured.Unstructured{
		textConfigMap(openStackNamespace, rookEndpoints, endpoints),
		textSecret(openStackNamespace, rookSecret, corev1.SecretTypeOpaque, map[string]string{
			"cluster-name": cephCluster, "fsid": existing.FSID, "admin-secret": string(existing.AdminKey),
			"mon-secret": cmp.Or(string(existing.MonitorKey), "mon-secret"), // Rook's word for "not given"
		}),
	}, err
}

// spareGateway protects the CephObjectStore, which Atmosphere has in the release ceph and stackctl in the stage
// object-store. Upgrading that release would delete it, and with it the running gateways.
func spareGateway(ctx context.Context, env *spec.Env) ([]clusterEdit, error) {
	resource := schema.GroupVersionResource{Group: "ceph.rook.io", Version: "v1", Resource: "cephobjectstores"}
	stores := env.Cluster.Dynamic.Resource(resource).Namespace(openStackNamespace)
	live, err := stores.Get(ctx, cephCluster, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read cephobjectstore %s/%s: %w", openStackNamespace, cephCluster, err)
	}
	if annotations := live.GetAnnotations(); annotations["meta.helm.sh/release-name"] != cephCluster || annotations[resourcePolicy] == "keep" {
		return nil, nil
	}
	return []clusterEdit{{summary: "keep the object store when it leaves the release ceph", apply: func(ctx context.Context) error {
		patch := fmt.Appendf(nil, `{"metadata": {"annotations": {%q: "keep"}}}`, resourcePolicy)
		_, err := stores.Patch(ctx, cephCluster, types.MergePatchType, patch, metav1.PatchOptions{})
		return err
	}}}, nil
}
