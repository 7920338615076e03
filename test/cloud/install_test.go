//go:build cloud

package cloud

import (
	"regexp"
	"strings"
)

func install(c cloud) {
	c.stackctl("up")
	c.onNode("rm -f /lab/openrc /lab/ca.crt")
	c.stackctl("credentials", "--format", "openrc", "--file", "/lab/openrc", "--ca-file", "/lab/ca.crt")
	c.Logf("containers that were restarted:\n%s", c.onNode(`kubectl get pods --all-namespaces --output json | jq -r '
		.items[] | .metadata.name as $pod | (.status.initContainerStatuses + .status.containerStatuses)[]?
		| select(.restartCount > 0) | "\($pod) \(.name) \(.restartCount)"'`))
}

func verifyWithAServer(c cloud) {
	report := c.stackctl("verify", "--boot")
	for _, check := range []string{"https", "boot", "address", "floating IP", "clean-up"} {
		if !regexp.MustCompile(`(?m)^ok +` + check).MatchString(report) {
			c.Errorf("the check %q did not pass", check)
		}
	}
}

func writeNothingOnASecondUp(c cloud) {
	// A run holds a Lease, and proves webhooks by dry runs.
	const writes = `jq -r 'select(.userAgent | startswith("stackctl")) | "\(.verb) \(.requestURI)"' /lab/log/audit.log |
		grep -v -e /leases -e dryRun=All`
	before := c.onNode(writes)
	c.wantIn(before, "/namespaces/openstack/")
	c.stackctl("up")
	c.want("what a second up wrote", strings.TrimPrefix(c.onNode(writes), before), "")
	c.stackctl("status")
}

func addAComputeNode(c cloud) {
	if err := c.lab.AddNode(c.Context(), 2); err != nil {
		c.Fatal(err)
	}
	c.onNode("kubectl label node node2 openstack-compute-node=enabled")
	c.stackctl("up")
	c.eventually(c.lab.Host(), `source /lab/openrc
		[[ $(openstack compute service list --host node2 --service nova-compute --column State --format value) == up ]]`)
}
