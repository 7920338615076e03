package atmosphere

import (
	"fmt"
	"os"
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

// The guest is a second namespace behind br-ex.
const guestBehindTheGateway = `
mount -t tmpfs tmpfs /run; ip link set lo up; ip address add 10.0.2.15/24 dev eth0
ip netns add guest; ip link add br-ex type veth peer name tap netns guest
ip -n guest address add 172.24.4.9/24 dev tap; ip -n guest link set tap up; ip -n guest route add default via 172.24.4.1
sh -c "$(echo "$SCRIPT" | sed 's|/tmp/ready|/run/ready|')" >/dev/null 2>&1 & gateway=$!
trap 'kill $gateway 2>/dev/null || true' EXIT
timeout 60 sh -c 'until [ -e /run/ready ]; do sleep 0.05; done'
`

// A rule without a target counts what gets past the raw table.
const guestCallsTheCluster = `
iptables -t mangle -A PREROUTING -i br-ex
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
	const want = "10.96.0.20/53 10.0.2.15/443 172.24.4.1/443 198.51.100.1/443"
	for _, settings := range []string{"", "network: {backend: ovn}\nkubernetes: {podCIDR: 10.0.0.0/8}"} {
		variables := exports(layerOf(t, oneNodeCloud+settings).objects("neutron", "gateway"), "gateway")
		output, err := inOwnNetwork(t, gatewayScript, variables+guestBehindTheGateway+guestCallsTheCluster)
		if err != nil || strings.TrimSpace(output) != want {
			t.Errorf("with %q a guest reached %s (%v), want %s", settings, output, err, want)
		}
	}
}

// The server is routed to from the guest, and shares a bridge with a router, as Neutron's firewall driver has it.
// It counts what reaches it from the external network's addresses, and from the node's.
const routedAndBridgedPackets = `
sysctl -qw net.ipv4.ip_forward=1 net.bridge.bridge-nf-call-iptables=1
ip link add qbr up type bridge; ip address add 192.168.77.254/24 dev qbr
for name in router server; do
	ip netns add $name; ip link add $name master qbr up type veth peer name tap netns $name; ip -n $name link set tap up
done
ip -n router address add 172.24.4.1/32 dev tap; ip -n router route add default dev tap
ip -n server address add 192.168.77.5/24 dev tap; ip -n server route add default dev tap
on_server() { ip netns exec server "$@"; }
for sender in guest router; do
	on_server iptables -F
	for source in 172.24.4.0/24 192.168.77.254; do on_server iptables -A INPUT -s $source; done
	until seen=$(on_server iptables -S INPUT -v | grep -e '-A INPUT .* -c [1-9]'); do
		ip netns exec $sender bash -c 'echo >/dev/udp/192.168.77.5/9'
	done
	echo $sender $(echo "$seen" | cut -d' ' -f4)
done`

func TestTheGatewayTranslatesRoutedPacketsAndLeavesBridgedOnes(t *testing.T) {
	if _, err := exec.LookPath("iptables"); err != nil {
		t.Skip(err)
	}
	if _, err := os.Stat("/proc/sys/net/bridge"); err != nil {
		t.Skipf("this kernel filters no bridge: %v", err)
	}
	variables := exports(layerOf(t, oneNodeCloud).objects("neutron", "gateway"), "gateway")
	output, err := inOwnNetwork(t, gatewayScript, variables+guestBehindTheGateway+routedAndBridgedPackets)
	if want := "guest 192.168.77.254/32\nrouter 172.24.4.0/24\n"; err != nil || output != want {
		t.Errorf("the server saw these senders (%v):\n%swant:\n%s", err, output, want)
	}
}
