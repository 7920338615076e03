//go:build cloud

package cloud

func keepDataThroughDownAndUp(c cloud) {
	before := c.holdings()
	c.wantIn(before, "guest active", "tenant in-use", "swordfish", "rabbitmq-nova-default-user")

	c.stackctl("down")
	c.want("the pods that down left running", c.onNode(`kubectl get pods --all-namespaces --output name \
		--field-selector metadata.namespace!=kube-system,status.phase!=Succeeded,status.phase!=Failed`), "")

	// The login is the one that was written before, so the administrator's password and the CA are the same too.
	c.stackctl("up")
	c.want("what the cloud holds", c.holdings(), before)
	// The old server's router is cut off: the datapath in user space makes its ports anew when Open vSwitch restarts.
	verifyWithAServer(c)
}

// holdings lists the images with a digest of one's bytes, the servers, the volumes, Barbican's secret
// and digests of the passwords.
func (c cloud) holdings() string {
	c.Helper()
	data := c.onHost(`openstack image list --column ID --column Name --column Status --format value
		openstack server list --column ID --column Status --format value
		openstack image save guest | sha256sum
		openstack volume list --column ID --column Name --column Status --format value`)
	passwords := c.onNode(`kubectl --namespace openstack get secrets --output json | jq -c '.items[]
		| select(.metadata.name | test("-(db|rabbitmq|keystone|default)-user$|^keystone-(fernet|credential)-keys$"))
		| [.metadata.name, .data]' | while read -r secret; do echo "$(cut -d'"' -f2 <<<"$secret") $(sha256sum <<<"$secret")"; done`)
	return data + "\n" + c.keptSecret() + "\n" + passwords
}
