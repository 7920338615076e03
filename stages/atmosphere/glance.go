package atmosphere

import (
	"time"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
)

func (c *catalogue) glance() service {
	return service{
		name: "glance", summary: "Images", estimate: 2 * time.Minute,
		uses:      c.cephIfAny(),
		endpoints: apiEndpoints + "image dashboard",
		images: identityImages + "bootstrap rabbit_init " +
			"glance_api glance_db_sync glance_metadefs_load glance_storage_init",
		values:     c.glanceValues,
		slowProbes: []container{{"glance-api", 0}},
		after:      []spec.Step{c.glanceImages()},
	}
}

func (c *catalogue) glanceValues(env *spec.Env) (config.Values, error) {
	values := config.Values{"conf.paste.filter:osprofiler.hmac_keys": env.Secrets.Password("glance_profiler_key")}
	if c.cfg.Storage.None {
		values["storage"] = "pvc"
		values["volume"] = config.Values{"class_name": c.cfg.Storage.Claims.Class, "size": "100Gi"}
		values["pod.replicas.api"] = int64(1) // the claim serves one node
	} else {
		values["storage"] = "rbd"
		values["conf.glance.glance_store.rbd_store_replication"] = mapAt(c.cephPool(), "replicated")["size"]
	}
	return nested(values), nil
}

// cephIfAny is the edge of a stage that keeps its data in Ceph unless there is none.
func (c *catalogue) cephIfAny() []string {
	if c.cfg.Storage.None {
		return nil
	}
	return []string{"ceph"}
}
