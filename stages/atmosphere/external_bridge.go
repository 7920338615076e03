package atmosphere

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"net/netip"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/spec"
)

// externalBridge carries the provider networks.
const externalBridge = "br-ex"

var (
	//go:embed scripts/gateway.sh
	gatewayScript string
	//go:embed scripts/interface-guard.sh
	interfaceGuardScript string
)

// externalBridgeValues are the flat values that attach the external interface, if there is one.
func (c *catalogue) externalBridgeValues() config.Values {
	if c.cfg.Network.ExternalInterface == "" {
		return config.Values{}
	}
	return config.Values{"conf.auto_bridge_add." + externalBridge: c.cfg.Network.ExternalInterface}
}

// interfaceGuard keeps the pods that attach the external interface from starting on a node that is reached
// through it. Only the node can tell, and nodes may join long after the config was checked.
func (c *catalogue) interfaceGuard(workload string) []config.Patch {
	network := c.cfg.Network
	if network.ExternalInterface == "" || network.AttachPrimaryInterface {
		return nil
	}
	guard := c.scriptContainer("interface-guard", interfaceGuardScript,
		config.Values{"name": "INTERFACE", "value": network.ExternalInterface},
		nested(config.Values{"name": "NODE_ADDRESS", "valueFrom.fieldRef.fieldPath": "status.hostIP"}))
	// Text, lists and maps always encode.
	patch, _ := json.Marshal([]config.Values{{"op": "add", "path": "/spec/template/spec/initContainers/0", "value": guard}})
	return []config.Patch{{Target: workloadTarget(workload), Patch: string(patch)}}
}

// gatewaySteps make the node the router of the external network when no interface leads to a real one.
// Open vSwitch forgets its bridges at a reboot, so a pod keeps the address and the NAT rule in place.
func (c *catalogue) gatewaySteps() []spec.Step {
	if c.cfg.Network.Gateway == "" {
		return nil
	}
	return []spec.Step{openStackObjects("gateway", func(*spec.Env) ([]*unstructured.Unstructured, error) {
		gateway, err := netip.ParsePrefix(c.cfg.Network.Gateway)
		if err != nil {
			return nil, fmt.Errorf("network.gateway: %w", err)
		}
		router := c.scriptContainer("gateway", gatewayScript,
			config.Values{"name": "BRIDGE", "value": externalBridge},
			config.Values{"name": "GATEWAY", "value": gateway.String()},
			config.Values{"name": "NETWORK", "value": gateway.Masked().String()})
		router["securityContext"] = nested(config.Values{"runAsUser": int64(0), "capabilities.add": []any{"NET_ADMIN", "NET_RAW"}})
		router["readinessProbe"] = nested(config.Values{"exec.command": []any{"test", "-e", "/tmp/ready"}, "periodSeconds": int64(5)})
		return []*unstructured.Unstructured{componentWorkload("DaemonSet", "neutron", "external-gateway", config.Values{
			"hostNetwork": true, "automountServiceAccountToken": false, "containers": []any{router},
		})}, nil
	})}
}

// scriptContainer runs a shell script in Neutron's image, which every network node holds, with its network tools.
func (c *catalogue) scriptContainer(name, script string, env ...any) config.Values {
	return config.Values{
		"name": name, "image": c.image("neutron_l3"), "imagePullPolicy": c.pullPolicy(),
		"command": []any{"/bin/sh", "-c", script}, "env": env,
		"terminationMessagePolicy": "FallbackToLogsOnError",
	}
}

// componentWorkload is a Deployment or DaemonSet with OpenStack-Helm's labels. It runs on the controllers
// unless the pod says otherwise.
func componentWorkload(kind, application, component string, pod config.Values) *unstructured.Unstructured {
	if pod["nodeSelector"] == nil {
		pod["nodeSelector"] = config.Values{controlPlaneLabel: "enabled"}
	}
	labels := config.Values{"application": application, "component": component}
	return object("apps/v1", kind, openStackNamespace, application+"-"+component, nested(config.Values{
		"metadata.labels": labels, "spec.selector.matchLabels": labels,
		"spec.template.metadata.labels": labels, "spec.template.spec": pod,
	}))
}
