package atmosphere

import (
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func TestKeepalivedFindsItsInterfaceOrSaysWhatItLacks(t *testing.T) {
	const controller = "ip address add 192.0.2.11/24 dev eth0; ip route add default via 192.0.2.1; ip address add 198.51.100.2/24 dev eth1\n"
	for network, want := range map[string]string{
		"{vip: 192.0.2.10}":                       "interface eth0",
		"{vip: 198.51.100.10}":                    "interface eth1",
		"{vip: 203.0.113.10, vipInterface: eth1}": "interface eth1",
		"{vip: 203.0.113.10}":                     "waiting for an IPv4 address on an interface in the subnet of 203.0.113.10",
		"{vip: 192.0.2.10, vipInterface: lo}":     "waiting for an IPv4 address on lo",
	} {
		objects := layerOf(t, "profile: ha\nnetwork: "+network+"\n"+rookStorage).objects("keepalived", "keepalived")
		scripts := objects[slices.IndexFunc(objects, func(o *unstructured.Unstructured) bool { return o.GetKind() == "ConfigMap" })]
		script, _ := mapAt(scripts.Object, "data")["wait-for-ip.sh"].(string)
		output, err := inOwnNetwork(t, "sleep() { exit; }\n"+script,
			controller+exports(objects, "wait-for-ip")+`INTERFACE_FILE=/dev/stdout sh -c "$SCRIPT" | cat`)
		if err != nil || !strings.HasPrefix(output, want) {
			t.Errorf("%s gave %v: %s", network, err, output)
		}
	}
}
