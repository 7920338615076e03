package atmosphere

import (
	"errors"
	"time"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
)

// staffelnBackupRule has Staffeln approve the deletion of a backup, since it may be one that Staffeln keeps.
const staffelnBackupRule = "rule:admin_api or " +
	"(project_id:%(project_id)s and http://staffeln-api:8808/v1/backup?backup_id=%(id)s)"

func (c *catalogue) cinder() service {
	return service{
		name: "cinder", summary: "Volumes", estimate: 3 * time.Minute,
		uses:      c.cephIfAny(),
		endpoints: apiEndpoints + "volumev3 image",
		images: identityImages + "bootstrap rabbit_init cinder_api cinder_db_sync cinder_scheduler cinder_volume " +
			"cinder_volume_usage_audit cinder_storage_init cinder_backup cinder_backup_storage_init",
		values:     c.cinderValues,
		slowProbes: []container{{"cinder-api", 0}},
	}
}

func (c *catalogue) cinderValues(*spec.Env) (config.Values, error) {
	values := config.Values{"conf.cinder.DEFAULT.os_region_name": c.cfg.Region}
	if c.enabled("staffeln") {
		values["conf.policy.backup:delete"] = staffelnBackupRule
	}
	if c.cfg.Storage.None {
		if !c.overridden("cinder", "conf.backends") {
			return nil, errors.New("cinder has nowhere to keep volumes: " +
				"storage.none is set and stages.cinder.values has no conf.backends")
		}
		return staticValues("cinder-without-ceph", nested(values))
	}
	size := config.Values{"replication": mapAt(c.cephPool(), "replicated")["size"]}
	values["conf.ceph.pools"] = config.Values{"cinder.volumes": size, "backup": size}
	return staticValues("cinder-ceph", nested(values))
}
