package config_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackctl/stackctl/config"
)

func parseCloud(text string) (*config.Stack, error) {
	head := "apiVersion: stackctl/v1\nkind: Stack\ndomain: cloud.example.test\nstorage: {none: true}\n"
	return config.Parse("cloud.yaml", []byte(head+text), []string{"ironic"})
}

func TestThePublicNetworkLiesBehindTheBridge(t *testing.T) {
	for text, want := range map[string]config.Subnet{
		"":                                  {CIDR: "172.24.4.0/24", Gateway: "172.24.4.1"},
		"network: {gateway: 192.0.2.70/26}": {CIDR: "192.0.2.64/26", Gateway: "192.0.2.70"},
		"network: {vip: 172.24.4.10}": {CIDR: "172.24.4.0/24", Gateway: "172.24.4.1", Pools: []config.AddressPool{
			{Start: "172.24.4.2", End: "172.24.4.9"}, {Start: "172.24.4.11", End: "172.24.4.254"},
		}},
		"network: {externalInterface: eth1}": {CIDR: "10.96.250.0/24", Gateway: "10.96.250.10", Pools: []config.AddressPool{
			{Start: "10.96.250.200", End: "10.96.250.220"},
		}},
	} {
		cfg, err := parseCloud(text)
		if err != nil {
			t.Fatal(err)
		}
		want.Name, want.DHCP = "public-subnet", new(true)
		if diff := cmp.Diff([]config.Subnet{want}, cfg.Cloud.Networks[0].Subnets); diff != "" {
			t.Errorf("%s\n%s", text, diff)
		}
	}
}

func TestAnEmptyListTurnsItsDefaultOff(t *testing.T) {
	cfg, err := parseCloud("cloud: {flavors: [], networks: [], images: [], domains: [], magnum: {images: []}}")
	if err != nil {
		t.Fatal(err)
	}
	c := cfg.Cloud
	if len(c.Flavors)+len(c.Networks)+len(c.Images)+len(c.Domains)+len(c.Magnum.Images) > 0 {
		t.Errorf("cloud = %+v", c)
	}
}

func TestMistakesInCloudSettingsAreNamed(t *testing.T) {
	subnet := func(fields string) string { return "networks: [{name: n, subnets: [{" + fields + "}]}]" }
	for text, want := range map[string]string{
		"flavors: [{name: a, ram: 1}]":                                                                 "cloud.flavors[0].vcpus",
		"flavors: [{name: m1.amphora, ram: 1, vcpus: 1}]":                                              "taken by cloud.octavia.flavor.name",
		"images: [{name: a}]":                                                                          "cloud.images[0].url: is required",
		"images: [{name: 'a ', url: 'https://a.test/'}]":                                               "no space at either end",
		"images: [{name: a, url: 'https://a.test/', checksum: 'md5:00'}]":                              "must be sha256:",
		"images: [{name: a, url: 'https://a.test/', properties: {owner: me}}]":                         "not a property",
		"networks: [{name: a, type: flat}, {name: b, type: flat}]":                                     `"external" is already taken`,
		"networks: [{name: a, type: vlan, segmentationID: 5000}]":                                      "between 0 and 4094",
		"networks: [{name: a, physicalNetwork: b}]":                                                    "needs type flat or vlan",
		subnet("cidr: 192.0.2.1/24"):                                                                   "did you mean 192.0.2.0/24",
		subnet("cidr: 192.0.2.0/25, pools: [{start: 192.0.2.9, end: 192.0.2.200}]"):                    "lies outside",
		subnet("cidr: 192.0.2.0/24, pools: [{start: 192.0.2.9, end: 192.0.2.8}]"):                      "ends before it starts",
		subnet("cidr: 192.0.2.0/24, gateway: 192.0.2.9, pools: [{start: 192.0.2.9, end: 192.0.2.10}]"): "holds the gateway",
		"domains: [{name: a.b}]":                                                                       "letters, digits, hyphens and underscores",
		"domains: [{name: master}]":                                                                    "belongs to OpenStack or Keycloak",
		"domains: [{name: a}, {name: A}]":                                                              "already taken",
		"octavia: {managementCIDR: '::/0'}":                                                            "IPv4",
	} {
		if _, err := parseCloud("cloud: {" + text + "}"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %v, want %q", text, err, want)
		}
	}
}
