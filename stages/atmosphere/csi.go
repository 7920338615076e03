package atmosphere

import (
	"context"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/rook"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/wait"
)

// rbdClaims names the Ceph pool and the Ceph user behind claims.
const rbdClaims = "kube"

func (c *catalogue) csiStage() spec.Stage {
	stage := spec.Stage{Name: "csi", Summary: "The default StorageClass"}
	if c.cfg.Storage.Claims.Driver == config.ClaimsRBD {
		stage.Needs, stage.Estimate, stage.Steps = []string{"ceph", "rook-ceph"}, 60*time.Second, c.rbdSteps()
		return stage
	}
	stage.Estimate = 15 * time.Second
	stage.Steps = []spec.Step{releaseStep("local-path-storage", "local-path-provisioner", fixedLayers(
		valueAt("image", c.repositoryImage("local_path_provisioner")),
		valueAt("helperImage", c.repositoryImage("local_path_provisioner_helper")),
	))}
	return stage
}

func (c *catalogue) rbdSteps() []spec.Step {
	const clientSecret, access = "rook-ceph-client-" + rbdClaims, "profile rbd pool=" + rbdClaims
	pool := openStackObjects("pool", func(env *spec.Env) ([]*unstructured.Unstructured, error) {
		return []*unstructured.Unstructured{
			object("ceph.rook.io/v1", "CephBlockPool", openStackNamespace, rbdClaims, valueAt("spec", c.claimsPool(env))),
			object("ceph.rook.io/v1", "CephClient", openStackNamespace, rbdClaims,
				valueAt("spec.caps", config.Values{"mon": "profile rbd", "mgr": access, "osd": access})),
		}, nil
	})
	// A user that is made again gets another key, and mapped volumes hold the old one.
	pool.Patches = holdingData("CephBlockPool", "CephClient")
	for _, resource := range []string{"cephblockpools.ceph.rook.io", "cephclients.ceph.rook.io"} {
		pool.Wait = append(pool.Wait, wait.Field(resource, openStackNamespace, rbdClaims, "status.phase", "Ready"))
	}
	readUser := func(ctx context.Context, env *spec.Env) (map[string]string, error) {
		if _, err := secretValue(ctx, env, openStackNamespace, clientSecret, rbdClaims); err != nil {
			return nil, err
		}
		return map[string]string{"user": rbdClaims}, nil
	}
	user := publishStep("csi", "the Ceph user behind claims", readUser)
	layers := func(ctx context.Context, env *spec.Env) ([]config.Values, error) {
		key, err := secretAfter(ctx, env, env.Output("csi", "user"), clientSecret, rbdClaims)
		ceph := c.cephIdentity(env)
		return []config.Values{
			valueAt("csiConfig", anyList(config.Values{"clusterID": ceph.fsid, "monitors": anyList(ceph.monitors...)})),
			valueAt("storageClass", config.Values{"clusterID": ceph.fsid, "pool": rbdClaims}),
			valueAt("secret", config.Values{"userID": rbdClaims, "userKey": key, "encryptionPassphrase": env.Secrets.Adopted(
				"ceph_csi_rbd_encryption_passphrase", metav1.NamespaceSystem, "csi-rbd-secret", "encryptionPassphrase")}),
			valueAt("provisioner.replicaCount", c.replicas(3)),
			valueAt("provisioner.provisioner.image", c.repositoryImage("csi_rbd_provisioner")),
			valueAt("provisioner.attacher.image", c.repositoryImage("csi_rbd_attacher")),
			valueAt("provisioner.resizer.image", c.repositoryImage("csi_rbd_resizer")),
			valueAt("provisioner.snapshotter.image", c.repositoryImage("csi_rbd_snapshotter")),
			valueAt("nodeplugin.registrar.image", c.repositoryImage("csi_node_driver_registrar")),
			valueAt("nodeplugin.plugin.image", c.repositoryImage("csi_rbd_plugin")),
		}, err
	}
	driver := releaseStep(metav1.NamespaceSystem, "ceph-csi-rbd", layers)
	if existing := c.cfg.Storage.ExistingCeph; existing != nil {
		return []spec.Step{poolSizeStep(existing.FSID), pool, user, driver}
	}
	return []spec.Step{pool, user, driver}
}

// claimsPool leaves a pool that an existing Ceph has already as it is.
// Rook would resize it, and move it to a new CRUSH rule.
func (c *catalogue) claimsPool(env *spec.Env) config.Values {
	pool := c.cephPool()
	if c.cfg.Storage.ExistingCeph == nil {
		return pool
	}
	if size, _ := strconv.ParseInt(env.Output("csi", "pool-size").Text, 10, 64); size > 0 {
		pool["replicated"] = config.Values{"size": size}
	}
	delete(pool, "failureDomain")
	return pool
}

func poolSizeStep(fsid string) spec.Step {
	return spec.Step{Name: "pool-size", Action: &spec.Action{
		Summary: "ask Ceph for the size of pool " + rbdClaims,
		Inputs:  func(*spec.Env) []string { return []string{fsid} },
		Run: func(ctx context.Context, env *spec.Env) error {
			size, err := rook.PoolSize(ctx, env.Cluster, openStackNamespace, rbdClaims)
			if err == nil {
				env.Publish("pool-size", strconv.FormatInt(size, 10))
			}
			return err
		},
	}}
}
