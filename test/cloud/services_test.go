//go:build cloud

package cloud

func keepASecret(c cloud) {
	c.onHost("openstack secret store --name kept --payload swordfish")
	c.want("the secret", c.keptSecret(), "swordfish")
}

func (c cloud) keptSecret() string {
	c.Helper()
	return c.onHost(`href=$(openstack secret list --name kept --column "Secret href" --format value | head -1)
		openstack secret get --payload --format value "$href"`)
}

func createAStack(c cloud) {
	c.onHost("openstack stack create stacked --template /lab/testdata/stack.yaml --wait")
	c.want("the stack's network", c.openstack("network show stacked --column status"), "ACTIVE")
	c.onHost("openstack stack delete stacked --yes --wait")
	c.want("what is left of it", c.openstack("network list --name stacked"), "")
}

func logInToTheDashboard(c cloud) {
	page := c.onHost(`cd "$(mktemp -d)"
		site=https://dashboard.cloud.lab.test
		visit() { curl --silent --show-error --fail --location --cacert "$OS_CACERT" --cookie jar --cookie-jar jar --referer $site/ "$@"; }
		form=$(visit $site/auth/login/ | grep -oP 'name="csrfmiddlewaretoken" value="\K[^"]+' | head -1)
		visit $site/auth/login/ --data "csrfmiddlewaretoken=$form&region=default&domain=Default&next=/project/instances/" \
			--data-urlencode "username=$OS_USERNAME" --data-urlencode "password=$OS_PASSWORD"`)
	c.wantIn(page, c.openstack("server show tenant --column id"))
}

// callTheOtherAPIs writes to each where that needs none of its workers, and reads it back.
func callTheOtherAPIs(c cloud) {
	c.onHost(`openstack loadbalancer flavorprofile create --name plain --provider amphora --flavor-data '{"loadbalancer_topology": "SINGLE"}'`)
	c.wantIn(c.openstack("loadbalancer flavorprofile list"), "plain")

	c.onHost("openstack share type create plain true")
	c.wantIn(c.openstack("share type list"), "plain")

	c.onHost("openstack tld create --name example")
	c.wantIn(c.openstack("tld list"), "example")

	c.onHost(`openstack coe quotas create --project-id "$(openstack project show admin --column id --format value)" --resource Cluster --hard-limit 7`)
	c.want("Magnum's quotas", c.onHost("openstack coe quotas list | grep -cE 'Cluster +. 7 '"), "1")
}
