package atmosphere

import (
	"time"
)

func (c *catalogue) openVSwitch() service {
	return service{
		name: "openvswitch", summary: "Virtual switch on each node", estimate: 45 * time.Second,
		images: "dep_check openvswitch_db_server openvswitch_vswitchd",
	}
}
