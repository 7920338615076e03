package atmosphere

import (
	"encoding/base64"
	"fmt"
	"time"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
)

func (c *catalogue) ovn() service {
	return service{
		name: "ovn", summary: "Virtual networks' databases and controllers", estimate: 90 * time.Second,
		uses: []string{"openvswitch", "csi", "neutron"}, // the controller's log parser mounts Neutron's configuration
		images: "dep_check vector ovn_ovsdb_nb ovn_ovsdb_sb ovn_northd ovn_controller ovn_controller_kubectl " +
			"ovn_logging_parser ovn_bgp_agent",
		values: func(*spec.Env) (config.Values, error) {
			values := c.externalBridgeValues()
			values["volume.ovn_ovsdb_nb.class_name"] = c.cfg.Storage.Claims.Class
			values["volume.ovn_ovsdb_sb.class_name"] = c.cfg.Storage.Claims.Class
			return nested(values), nil
		},
		slowProbes: []container{{"ovn-ovsdb-nb", 0}, {"ovn-ovsdb-sb", 0}, {"ovn-northd", 0}, {"ovn-controller", 0}},
		patches:    append(c.interfaceGuard("ovn-controller"), c.bareBridge()...),
	}
}

// bareBridge has OVN's controller create the external bridge when no interface is attached to it.
// The chart wants a null for that, which values cannot carry.
func (c *catalogue) bareBridge() []config.Patch {
	if c.cfg.Network.ExternalInterface != "" || c.overridden("ovn", "conf.auto_bridge_add") {
		return nil
	}
	bridges := base64.StdEncoding.EncodeToString(fmt.Appendf(nil, `{%q:null}`, externalBridge))
	return []config.Patch{{
		Target: &config.PatchTarget{Kind: "Secret", Name: "ovn-controller-default-etc"},
		Patch:  fmt.Sprintf(`[{"op": "add", "path": "/data/auto_bridge_add", "value": %q}]`, bridges),
	}}
}
