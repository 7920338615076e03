package atmosphere

import (
	"os/exec"
	"strings"
	"testing"
)

// inOwnNetwork runs a script as root of a new network namespace that has the linked interfaces eth0 and eth1.
// The script finds the one under test in $SCRIPT.
func inOwnNetwork(t *testing.T, underTest, script string) (string, error) {
	t.Helper()
	const prepare = "export PATH=$PATH:/usr/sbin:/sbin; set -e; mount -t sysfs sysfs /sys; " +
		"ip link add eth0 type veth peer name eth1; ip link set eth0 up; ip link set eth1 up\n"
	run := func(script string) (string, error) {
		command := exec.CommandContext(t.Context(), "unshare", "--map-root-user", "--net", "--mount", "sh", "-c", prepare+script)
		command.Env = append(command.Environ(), "SCRIPT="+underTest)
		output, err := command.CombinedOutput()
		return string(output), err
	}
	if output, err := run(""); err != nil {
		t.Skipf("this machine gives no network namespace: %v: %s", err, output)
	}
	return run(script)
}

func TestTheGuardRefusesAnInterfaceThroughWhichTheNodeIsReached(t *testing.T) {
	const address, route = "ip address add 198.51.100.2/24 dev ", "; ip route add default via 198.51.100.1"
	for setUp, refusal := range map[string]string{
		"true":                                  "",
		address + "eth1":                        "",
		address + "eth0" + route:                "",
		address + "eth1" + route:                "eth1 carries the default route",
		"ip address add 192.0.2.9/24 dev eth1":  "eth1 carries the node's address",
		"ip address add 192.0.2.99/24 dev eth1": "",
		"ip link add over link eth1 type macvlan; ip link set over up; " + address + "over" + route: "over carries the default route",
	} {
		output, err := inOwnNetwork(t, interfaceGuardScript, setUp+`; INTERFACE=eth1 NODE_ADDRESS=192.0.2.9 sh -c "$SCRIPT"`)
		if (err != nil) != (refusal != "") || !strings.Contains(output, refusal) {
			t.Errorf("after %q the guard gave %v: %s", setUp, err, output)
		}
	}
}
