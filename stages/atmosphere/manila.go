package atmosphere

import (
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
)

func (c *catalogue) manila() service {
	keys := openStackObjects("ssh-keys", func(env *spec.Env) ([]*unstructured.Unstructured, error) {
		private, public := env.Secrets.SSHKey("manila_ssh_key")
		return []*unstructured.Unstructured{
			openStackSecret("manila-ssh-keys", map[string]string{"id_rsa": private, "id_rsa.pub": public}),
		}, nil
	})
	return service{
		name: "manila", summary: "Shared file systems", estimate: 3 * time.Minute,
		uses:      []string{"openvswitch"},
		endpoints: apiEndpoints + "sharev2",
		images: identityImages + "bootstrap rabbit_init " +
			"manila_api manila_data manila_db_sync manila_scheduler manila_share",
		values: func(env *spec.Env) (config.Values, error) {
			// The chart also puts the first version of the API in the catalogue.
			first := config.Values{}
			c.describeAPI(first, publicAPI{endpoint: "share", hostname: "share"}, env)
			return nested(config.Values{
				"endpoints": nested(first),
				"conf.manila.generic.service_instance_flavor_id":      env.Output("manila", manilaFlavorOutput).Text,
				"conf.manila.generic.service_image_name":              c.cfg.Cloud.Manila.Image.Name,
				"conf.manila.generic.service_instance_security_group": shareSecurityGroup,
				"conf.manila.nova.region_name":                        c.cfg.Region,
				"conf.manila.glance.region_name":                      c.cfg.Region,
			}), nil
		},
		before: []spec.Step{keys, c.manilaResources()},
		after:  []spec.Step{c.manilaQuotas()},
	}
}
