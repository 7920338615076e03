//go:build cloud

package cloud

import (
	"crypto/rand"
	"fmt"
	"strings"
)

// userData reaches the guest on its config drive alone. The guest then serves a word from it,
// and a file that it has fetched from the test host.
const userData = `mkdir /www
echo %s >/www/word
wget -qO- http://files.lab.test/key >/www/fetched
httpd -h /www`

// bootFromAVolume leaves the server "tenant" running, on a network of that name behind a router.
func bootFromAVolume(c cloud) {
	word := rand.Text()
	if err := c.lab.Write("user-data", fmt.Sprintf(userData, word)); err != nil {
		c.Fatal(err)
	}
	c.onHost("bash /lab/testdata/server.sh")
	c.want("the server's image", c.openstack("server show tenant --column image"), "N/A (booted from volume)")
	c.wantIn(c.onHost("rbd list cinder.volumes"), c.openstack("volume show tenant --column id"))

	c.want("the word from the config drive", c.askGuest("word"), word)
	c.want("what the guest fetched from the test host", c.askGuest("fetched"), c.onHost("cat /lab/cache/guest/key"))
}

func (c cloud) floatingIP() string {
	c.Helper()
	return c.onHost(`openstack floating ip list --port "$(openstack port list --server tenant --column ID --format value)" \
		--column "Floating IP Address" --format value`)
}

// askGuest gets a file from the server's floating IP.
func (c cloud) askGuest(file string) string {
	c.Helper()
	return c.eventually(c.lab.Node(1), "curl --silent --show-error --fail --max-time 5 http://"+c.floatingIP()+"/"+file)
}

// askTheMetadataAgent calls the agent as its proxy does, so that nothing dials the metadata address.
func askTheMetadataAgent(networkHeader string) func(cloud) {
	return func(c cloud) {
		address := c.onHost(`openstack port list --server tenant --format json | jq -r '.[0]."Fixed IP Addresses"[0].ip_address'`)
		answer := c.onNode(fmt.Sprintf(`curl --silent --show-error --fail-with-body \
			--unix-socket /var/lib/neutron/openstack-helm/metadata_proxy --header "X-Forwarded-For: %s" --header "%s: %s" \
			http://localhost/openstack/latest/meta_data.json | jq -r .uuid`,
			address, networkHeader, c.openstack("network show tenant --column id")))
		c.want("the server that the metadata describes", answer, c.openstack("server show tenant --column id"))
	}
}

func upgradeNovaUnderAPing(c cloud) {
	const ratio = `openstack resource provider inventory show "$(openstack resource provider list --column uuid --format value)" \
		VCPU --column allocation_ratio --format value`
	c.want("the ratio before", c.onHost(ratio), "4.5")

	c.onNode("ping -D -i 0.5 " + c.floatingIP() + " >/lab/log/ping.log 2>&1 & echo $! >/run/ping.pid")
	c.stackctl("upgrade", "nova", "-f", "/lab/testdata/ratio.yaml")
	c.eventually(c.lab.Host(), "source /lab/openrc; [[ $("+ratio+") == 7.0 ]]")
	c.onNode(`kill -INT "$(</run/ping.pid)"`)

	summary := c.eventually(c.lab.Node(1), "grep 'packets transmitted' /lab/log/ping.log")
	c.Log(summary)
	var sent, received int
	if _, err := fmt.Fscanf(strings.NewReader(summary), "%d packets transmitted, %d received", &sent, &received); err != nil {
		c.Fatal(err)
	}
	// The last one may still be on its way.
	if sent < 10 || received < sent-1 {
		c.Errorf("%d of %d pings were answered", received, sent)
	}
}
