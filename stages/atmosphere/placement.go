package atmosphere

import (
	"time"
)

func (c *catalogue) placement() service {
	return service{
		name: "placement", summary: "Resource inventory", estimate: 90 * time.Second,
		endpoints:  "identity oslo_db oslo_cache placement",
		images:     identityImages + "placement placement_db_sync",
		slowProbes: []container{{"placement-api", 0}},
	}
}
