package atmosphere

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func (l openStackLayer) objects(stage, name string) []*unstructured.Unstructured {
	l.t.Helper()
	step, _ := l.step(stage, name)
	objects, err := step.Manifests.Build(l.t.Context(), l.env)
	if err != nil {
		l.t.Fatal(err)
	}
	return objects
}

// exports are the shell commands that give a script its container's variables.
func exports(objects []*unstructured.Unstructured, name string) (commands string) {
	editContainer(objects, name, func(container map[string]any) {
		for _, variable := range mapsIn(container["env"]) {
			commands += fmt.Sprintf("export %s=%q\n", variable["name"], variable["value"])
		}
	})
	return commands
}

// The guest is a second namespace behind br-ex. A rule without a target counts what gets past the raw table.
const guestBehindTheGateway = `
mount -t tmpfs tmpfs /run; ip link set lo up; ip address add 10.0.2.15/24 dev eth0
ip netns add guest; ip link add br-ex type veth peer name tap netns guest
ip -n guest address add 172.24.4.9/24 dev tap; ip -n guest link set tap up; ip -n guest route add default via 172.24.4.1
iptables -t mangle -A PREROUTING -i br-ex
sh -c "$(echo "$SCRIPT" | sed 's|/tmp/ready|/run/ready|')" >/dev/null 2>&1 & gateway=$!
trap 'kill $gateway 2>/dev/null || true' EXIT
timeout 60 sh -c 'until [ -e /run/ready ]; do sleep 0.05; done'
for to in 10.96.0.20/53 10.96.0.20/9153 10.96.0.10/53 10.111.0.9/11211 10.244.0.7/11211 10.0.2.15/443 172.24.4.1/443 198.51.100.1/443; do
	iptables -t mangle -Z
	ip netns exec guest bash -c "echo >/dev/udp/$to"
	iptables -t mangle -S PREROUTING -v | grep -q 'br-ex -c 0 0' || printf '%s ' $to
done
kill $gateway; wait $gateway
iptables -t raw -S | grep br-ex || true`

func TestGuestsReachNothingInTheClusterButTheirResolver(t *testing.T) {
	if _, err := exec.LookPath("iptables"); err != nil {
		t.Skip(err)
	}
	const open = "10.0.2.15/443 172.24.4.1/443 198.51.100.1/443"
	for settings, want := range map[string]string{
		"": "10.96.0.20/53 " + open,
		"network: {backend: ovn}\nkubernetes: {podCIDR: 10.0.0.0/8}": open,
	} {
		variables := exports(layerOf(t, oneNodeCloud+settings).objects("neutron", "gateway"), "gateway")
		output, err := inOwnNetwork(t, gatewayScript, variables+guestBehindTheGateway)
		if err != nil || strings.TrimSpace(output) != want {
			t.Errorf("with %q a guest reached %s (%v), want %s", settings, output, err, want)
		}
	}
}
