package atmosphere

import (
	"time"
)

func (c *catalogue) staffeln() service {
	return service{
		name: "staffeln", summary: "Scheduled volume backups", estimate: time.Minute,
		uses:      []string{"cinder"},
		endpoints: "identity oslo_db oslo_cache",
		images:    databaseImages + "bootstrap staffeln_api staffeln_conductor staffeln_db_sync",
	}
}
