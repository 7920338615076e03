package atmosphere

import (
	"time"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
)

func (c *catalogue) rabbitMQOperatorStage() spec.Stage {
	return spec.Stage{
		Name: "rabbitmq-operator", Summary: "RabbitMQ cluster and topology operators",
		Needs: []string{"cert-manager"}, Estimate: 25 * time.Second,
		Steps: []spec.Step{releaseStep(openStackNamespace, "rabbitmq-cluster-operator", fixedLayers(
			valueAt("clusterOperator.image", c.registryImage("rabbitmq_cluster_operator")),
			valueAt("msgTopologyOperator.image", c.registryImage("rabbitmq_topology_operator")),
			valueAt("credentialUpdaterImage", c.registryImage("rabbitmq_credential_updater")),
			valueAt("rabbitmqImage", c.registryImage("rabbitmq_server")),
		))},
	}
}

func (c *catalogue) perconaOperatorStage() spec.Stage {
	return spec.Stage{
		Name: "percona-operator", Summary: "Percona XtraDB Cluster operator", Estimate: 20 * time.Second,
		Steps: []spec.Step{releaseStep(openStackNamespace, "pxc-operator", fixedLayers(
			config.Values{"image": c.image("percona_xtradb_cluster_operator")},
			c.pullPolicyAt("imagePullPolicy"),
		))},
	}
}
