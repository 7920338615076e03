package atmosphere

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
)

// interfaceFile is where the init container names the interface, which may differ from one controller to the next.
const interfaceFile = "/run/interface/keepalived.conf"

// vrrpInstance is keepalived's configuration. Every controller starts as an equal backup, so one that returns does
// not take the address back. The numbers and the password are what a peer that Atmosphere started expects.
func vrrpInstance(network config.Network, password string) string {
	block := func(name string, body ...directive) directive {
		return directive{name, "{\n" + lines("", body...) + "}"}
	}
	return lines("", block("vrrp_instance public",
		directive{"include", interfaceFile},
		block("virtual_ipaddress", directive{network.VIP}),
		directive{"virtual_router_id", network.VRID},
		block("authentication", directive{"auth_type", "PASS"}, directive{"auth_pass", password}),
		directive{"state", "BACKUP"}, directive{"priority", 150}, directive{"nopreempt"},
	))
}

func (c *catalogue) keepalivedStage() spec.Stage {
	bridgeOwner, _ := c.bridgeAgent()
	uses := c.ifEnabled(bridgeOwner)
	if c.cfg.Network.Gateway != "" { // its gateway gives br-ex an address
		uses = c.ifEnabled(bridgeOwner, "neutron")
	}
	return spec.Stage{
		Name: "keepalived", Summary: "The public VIP, on one controller at a time",
		Uses: uses, Estimate: 15 * time.Second,
		Steps: []spec.Step{builtStep("keepalived", openStackNamespace, c.keepalivedObjects)},
	}
}

// bridgeAgent is the stage, and the component in it, that sets up a node's bridges.
func (c *catalogue) bridgeAgent() (stage, component string) {
	if c.cfg.Network.Backend == config.OVN {
		return "ovn", "ovn-controller"
	}
	return "neutron", "neutron-ovs-agent"
}

func (c *catalogue) keepalivedObjects(_ context.Context, env *spec.Env) ([]*unstructured.Unstructured, error) {
	objects, err := c.staticObjects("keepalived")
	if err != nil {
		return nil, err
	}
	network := c.cfg.Network
	if stage, component := c.bridgeAgent(); c.enabled(stage) {
		editContainer(objects, "init", func(container config.Values) {
			addEnv(container, envVar("DEPENDENCY_POD_JSON",
				fmt.Sprintf(`[{"requireSameNode": true, "labels": {"application": %q, "component": %q}}]`, stage, component)))
		})
	}
	editContainer(objects, "wait-for-ip", func(container config.Values) {
		addEnv(container, envVar("INTERFACE", network.VIPInterface))
		addEnv(container, envVar("INTERFACE_FILE", interfaceFile))
		addEnv(container, envVar("VIP", network.VIP))
	})
	restartOnChange(objects, fmt.Sprintln(network.VIPInterface, network.VRID, network.VIP))
	return append(objects, textSecret(openStackNamespace, "keepalived-etc", corev1.SecretTypeOpaque, map[string]string{
		"keepalived.conf": vrrpInstance(network, env.Secrets.Password("keepalived_password")),
	})), nil
}
