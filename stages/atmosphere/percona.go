package atmosphere

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/wait"
)

// perconaCluster names the PerconaXtraDBCluster and the Secret with its users' passwords.
const perconaCluster = "percona-xtradb"

func (c *catalogue) perconaStage() spec.Stage {
	cluster := builtStep("percona", openStackNamespace, c.perconaObjects)
	// The operator appends to its conditions, so an old "ready" outlives the state that it described.
	cluster.Wait = []wait.Target{
		wait.Field("perconaxtradbclusters.pxc.percona.com", openStackNamespace, perconaCluster, "status.state", "ready"),
		// It says so at the new generation even before the StatefulSets' controller has begun a rollout.
		wait.Exists("statefulsets.apps", openStackNamespace, perconaCluster+"-pxc"),
		wait.Exists("statefulsets.apps", openStackNamespace, perconaCluster+"-haproxy"),
	}
	c.guardData(&cluster, perconaServer())
	return spec.Stage{
		Name: "percona", Summary: "MySQL cluster behind HAProxy",
		// The operator asks cert-manager for the cluster's certificates whenever it finds its CRDs.
		Needs:   append([]string{"percona-operator", "csi"}, c.ifEnabled("cert-manager")...),
		Timeout: 20 * time.Minute, Estimate: 110 * time.Second,
		Steps: []spec.Step{cluster},
	}
}

// perconaPassword is the password of one of the operator's system users. A running cluster's own wins.
func perconaPassword(env *spec.Env, user string) string {
	return env.Secrets.Adopted("percona_xtradb_cluster_"+user+"_password", openStackNamespace, perconaCluster, user)
}

func (c *catalogue) perconaObjects(ctx context.Context, env *spec.Env) ([]*unstructured.Unstructured, error) {
	passwords := map[string]string{}
	systemUsers := []string{"clustercheck", "monitor", "operator", "proxyadmin", "replication", "root", "xtrabackup"}
	for _, user := range systemUsers {
		passwords[user] = perconaPassword(env, user)
	}
	proxyConfig, err := roleSetting[string](ctx, env,
		"percona_xtradb_cluster/vars/main.yml", "_percona_xtradb_cluster_spec.haproxy.configuration")
	if err != nil {
		return nil, err
	}
	bufferPoolMiB := 1024
	if c.ha() {
		bufferPoolMiB = 4096
	}
	serverConfig := fmt.Sprintf("[mysqld]\nmax_connections=8192\ninnodb_buffer_pool_size=%dM\n"+
		"skip-name-resolve\npxc_strict_mode=MASTER\n", bufferPoolMiB)
	clusterSpec, err := staticValues("percona",
		config.Values{
			"backup": config.Values{"image": c.image("percona_xtradb_cluster_backup")},
			"haproxy": config.Values{
				"image": c.image("percona_xtradb_cluster_haproxy"), "size": c.replicas(3), "configuration": proxyConfig,
			},
			"pxc": config.Values{
				"image": c.image("percona_xtradb_cluster"), "size": c.replicas(3), "configuration": serverConfig,
			},
		},
		valuesIf(!c.ha(), valueAt("unsafeFlags", config.Values{"pxcSize": true, "proxySize": true})),
		c.claimClass("pxc.volumeSpec.persistentVolumeClaim.storageClassName"),
		c.pullPolicyAt("pxc.imagePullPolicy"),
		c.pullPolicyAt("haproxy.imagePullPolicy"),
		c.pullPolicyAt("backup.imagePullPolicy"),
	)
	if err != nil {
		return nil, err
	}
	c.setImages(mapAt(clusterSpec, "pxc")["sidecars"])
	metrics, err := c.staticObjects("percona")
	return append(metrics,
		textSecret(openStackNamespace, perconaCluster, corev1.SecretTypeOpaque, passwords),
		object("pxc.percona.com/v1", "PerconaXtraDBCluster", openStackNamespace, perconaCluster,
			valueAt("spec", clusterSpec)),
	), err
}
