//go:build cloud

package cloud

import "fmt"

func callClusterAPIsWebhooks(c cloud) {
	// Each of the three managers refuses an object of its own, for a reason that no schema holds.
	const try = "kubectl create --dry-run=server --output json --filename - 2>&1 <<<'%s' || true"
	for object, want := range map[string]string{
		`{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: trial},
		  spec: {clusterNetwork: {pods: {cidrBlocks: [nonsense]}}}}`: "invalid CIDR address",
		`{apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfig, metadata: {name: trial},
		  spec: {files: [{path: /a, content: a}, {path: /a, content: b}]}}`: "path property must be unique",
		`{apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlane, metadata: {name: trial},
		  spec: {replicas: 2, version: v1.34.3, machineTemplate: {spec: {infrastructureRef: {apiGroup: a.test, kind: A, name: a}}}}}`: "when etcd is stacked",
	} {
		c.wantIn(c.onNode(fmt.Sprintf(try, "---\n"+object)), want)
	}
}

func reinstallORC(c cloud) {
	c.onNode("rm -f /run/clouds.yaml")
	c.stackctl("credentials", "--file", "/run/clouds.yaml", "--ca-file", "/run/orc-ca.crt")
	// In its pod, ORC takes the CA from the Secret.
	c.onNode(`sed -i /cacert:/d /run/clouds.yaml
		kubectl create secret generic clouds --from-file /run/clouds.yaml --from-file cacert=/lab/ca.crt`)
	first := c.orcNetwork("first")

	c.stackctl("reinstall", "orc")
	c.want("the network after a reinstall", c.orcNetwork("first"), first)

	c.onNode("kubectl delete namespace orc-system")
	c.stackctl("reinstall", "orc")
	c.want("the network after orc-system was deleted", c.orcNetwork("first"), first)

	if second := c.orcNetwork("second"); second == first {
		c.Errorf("both networks are %s", first)
	}
}

// orcNetwork makes sure that ORC has a network of that name, and returns the ID on which it and Neutron agree.
func (c cloud) orcNetwork(name string) string {
	c.Helper()
	id := c.onNode(fmt.Sprintf(`kubectl apply --filename - >/dev/null <<-END
		apiVersion: openstack.k-orc.cloud/v1alpha1
		kind: Network
		metadata: {name: %[1]s}
		spec: {cloudCredentialsRef: {cloudName: atmosphere, secretName: clouds}, resource: {description: made by ORC}}
		END
		kubectl wait networks.openstack.k-orc.cloud/%[1]s --for condition=Available --timeout 3m >/dev/null
		kubectl get networks.openstack.k-orc.cloud/%[1]s --output 'jsonpath={.status.id}'`, name))
	c.want("Neutron's network "+name, c.openstack("network show "+name+" --column id"), id)
	return id
}
