package atmosphere

import (
	_ "embed"
	"encoding/json"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
)

// externalBridge carries the provider networks.
const externalBridge = "br-ex"

//go:embed scripts/interface-guard.sh
var interfaceGuardScript string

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
	patch, _ := json.Marshal([]config.Values{
		{"op": "add", "path": "/spec/template/spec/initContainers/0", "value": guard},
	})
	return workloadPatches(workload, string(patch))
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
		pod["nodeSelector"] = config.Values{spec.ControllerLabel: "enabled"}
	}
	labels := config.Values{"application": application, "component": component}
	return object("apps/v1", kind, openStackNamespace, application+"-"+component, nested(config.Values{
		"metadata.labels": labels, "spec.selector.matchLabels": labels,
		"spec.template.metadata.labels": labels, "spec.template.spec": pod,
	}))
}
