package atmosphere

import (
	"encoding/json"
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
			return config.Merge(nested(values), c.bareBridge()), nil
		},
		slowProbes: []container{{"ovn-ovsdb-nb", 0}, {"ovn-ovsdb-sb", 0}, {"ovn-northd", 0}, {"ovn-controller", 0}},
		patches:    c.interfaceGuard("ovn-controller"),
	}
}

// bareBridge has OVN's controllers create the external bridge when no interface is attached to it. Each group of
// nodes inherits the value. The chart wants a null, which is given as JSON because a nil would delete the key.
func (c *catalogue) bareBridge() config.Values {
	bare := c.cfg.Network.ExternalInterface == "" && !c.overridden("ovn", "conf.auto_bridge_add")
	return valuesIf(bare, valueAt("conf.auto_bridge_add."+externalBridge, json.RawMessage("null")))
}
