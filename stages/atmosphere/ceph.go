package atmosphere

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/wait"
)

const (
	// cephCluster names the CephCluster and its release. It is in openStackNamespace for Rook's own cluster and
	// for an existing one alike, so pools, clients and the object store are declared there in the same way.
	cephCluster   = "ceph"
	cephClusters  = "cephclusters.ceph.rook.io"
	rookSecret    = "rook-ceph-mon"
	rookEndpoints = "rook-ceph-mon-endpoints"
)

func (c *catalogue) cephStage() spec.Stage {
	stage := spec.Stage{Name: "ceph", Summary: "Ceph, and the settings that its clients mount", Timeout: 30 * time.Minute}
	switch existing := c.cfg.Storage.ExistingCeph; {
	case c.cfg.Storage.Ceph != nil:
		stage.Needs, stage.Estimate = []string{"rook-ceph"}, 150*time.Second
		stage.KeySecrets = KeySecretsOf(stage.Name)
		stage.Remains = cephRemains(c.cfg.Storage.Ceph.Devices)
		stage.Steps = []spec.Step{c.ownCephStep(), publishStep("ceph", "Ceph's FSID and monitors", readRookIdentity)}
	case existing != nil && c.enabled("rook-ceph"):
		stage.Needs, stage.Estimate = []string{"rook-ceph"}, 30*time.Second
		stage.Steps = []spec.Step{builtStep("connection", openStackNamespace, c.rookConnection), c.existingCephStep()}
	}
	stage.Steps = append(stage.Steps, builtStep("client", openStackNamespace, c.cephClientObjects), c.cephConfigStep())
	return stage
}

// cephRemains leaves the wiping to the user: Rook skips a listed device that holds other data, so the list is no proof.
func cephRemains(devices []string) string {
	text := "Ceph's data is still on the nodes, and no new Ceph starts until it is gone. As root on each node:\n" +
		"  rm -rf /var/lib/rook\n" +
		"and, for each device that \"lsblk --fs\" shows there as ceph_bluestore:"
	for _, device := range devices {
		if !strings.HasPrefix(device, "/") {
			device = "/dev/" + device
		}
		text += "\n  blkdiscard --force --zeroout " + shellescape.Quote(device)
	}
	return text
}

// cephPool is the spec of a replicated pool. Rook's cluster on one node has one copy of everything.
func (c *catalogue) cephPool() config.Values {
	if c.cfg.Storage.Ceph != nil && !c.ha() {
		return config.Values{
			"failureDomain": "osd",
			"replicated":    config.Values{"size": int64(1), "requireSafeReplicaSize": false},
		}
	}
	return config.Values{"failureDomain": "host", "replicated": config.Values{"size": int64(3)}}
}

func (c *catalogue) cephReleaseStep(variants []string, layers ...config.Values) spec.Step {
	step := releaseStep(openStackNamespace, cephCluster, func(context.Context, *spec.Env) ([]config.Values, error) {
		all := []config.Values{
			valueAt("cephClusterSpec.cephVersion.image", c.image("ceph")),
			c.pullPolicyAt("cephClusterSpec.cephVersion.imagePullPolicy"),
		}
		for _, variant := range variants {
			static, err := staticValues(variant)
			if err != nil {
				return nil, err
			}
			all = append(all, static)
		}
		return append(all, layers...), nil
	})
	step.Chart.Dir = "charts/rook-ceph-cluster"
	return step
}

func (c *catalogue) ownCephStep() spec.Step {
	own := c.cfg.Storage.Ceph
	var devices []any
	for _, device := range own.Devices {
		devices = append(devices, config.Values{"name": device})
	}
	variants := []string{"ceph-own"}
	if !c.ha() {
		variants = append(variants, "ceph-one-node")
	}
	step := c.cephReleaseStep(variants,
		valueAt("cephClusterSpec.storage.devices", devices),
		valuesIf(own.Network != "", valueAt("cephClusterSpec.network.addressRanges.public", anyList(own.Network))),
	)
	c.guardData(&step, cephServer())
	step.Patches = holdingData("CephCluster") // the monitors' keys are deleted with it
	step.Wait = []wait.Target{
		wait.Field(cephClusters, openStackNamespace, cephCluster, "status.phase", "Ready"),
		// The phase stays Ready when Ceph stops answering.
		wait.Condition(cephClusters, openStackNamespace, cephCluster, "Ready"),
		// Rook calls a cluster ready even if it skipped every device because it held data.
		wait.Field(cephClusters, openStackNamespace, cephCluster, "status.ceph.capacity.bytesTotal", ""),
	}
	if c.ha() { // a pool with a copy on each of three hosts serves once it has two
		step.Wait = append(step.Wait, wait.Spread(openStackNamespace, "rook-ceph-osd", 2))
	}
	return step
}

// existingCephStep connects Rook to the cluster, for the gateway and the pool behind claims.
func (c *catalogue) existingCephStep() spec.Step {
	step := c.cephReleaseStep([]string{"ceph-existing"})
	step.Patches = holdingData("CephCluster") // Rook never lets it go before the pool and the object store, which stay
	step.Wait = []wait.Target{
		wait.Field(cephClusters, openStackNamespace, cephCluster, "status.phase", "Connected"),
		wait.Condition(cephClusters, openStackNamespace, cephCluster, "Connected"),
	}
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

func readRookIdentity(ctx context.Context, env *spec.Env) (map[string]string, error) {
	fsid, err := secretValue(ctx, env, openStackNamespace, rookSecret, "fsid")
	if err != nil {
		return nil, err
	}
	endpoints, err := env.Cluster.Core.CoreV1().ConfigMaps(openStackNamespace).Get(ctx, rookEndpoints, metav1.GetOptions{})
	if err != nil {
		return nil, fmt.Errorf("read configmap %s/%s: %w", openStackNamespace, rookEndpoints, err)
	}
	var monitors []string
	for entry := range strings.SplitSeq(endpoints.Data["data"], ",") {
		if _, address, ok := strings.Cut(entry, "="); ok {
			monitors = append(monitors, address)
		}
	}
	slices.Sort(monitors) // Rook writes them in map order
	return map[string]string{"fsid": fsid, "monitors": strings.Join(monitors, ",")}, nil
}

// holdingData marks the objects of kinds whose deletion destroys data, so that only --delete-data removes them.
func holdingData(kinds ...string) (patches []config.Patch) {
	for _, kind := range kinds {
		patches = append(patches, config.Patch{
			Target: &config.PatchTarget{Kind: kind},
			Patch:  "{kind: " + kind + ", metadata: {name: any, annotations: {helm.sh/resource-policy: keep}}}",
		})
	}
	return patches
}
