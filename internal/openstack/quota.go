package openstack

import (
	"context"
	"net/http"

	"github.com/stackctl/stackctl/internal/ensure"
)

const unlimited = -1

// quota holds the limits that stand in the way of a project that runs servers for others.
type quota struct {
	Instances          int `json:"instances,omitempty"`
	Cores              int `json:"cores,omitempty"`
	RAM                int `json:"ram,omitempty"`
	Volumes            int `json:"volumes,omitempty"`
	Gigabytes          int `json:"gigabytes,omitempty"`
	SecurityGroups     int `json:"security_group,omitempty"`
	SecurityGroupRules int `json:"security_group_rule,omitempty"`
}

// LiftQuotas removes a project's limits on servers, security groups and, if the cloud has them,
// volumes. It asks only those services, so that no other has to be up.
func (c *Cloud) LiftQuotas(ctx context.Context, projectID string, volumes bool) error {
	quotas := []ensure.Resource[quota]{
		addressed(kind{api: c.compute, path: "os-quota-sets", key: "quota_set", update: http.MethodPut}, projectID,
			quota{Instances: unlimited, Cores: unlimited, RAM: unlimited}),
		addressed(c.neutron("quotas", "quota"), projectID, quota{SecurityGroups: unlimited, SecurityGroupRules: unlimited}),
	}
	if volumes {
		volumeQuotas := kind{api: c.volume, path: "os-quota-sets", key: "quota_set", update: http.MethodPut}
		quotas = append(quotas, addressed(volumeQuotas, projectID,
			quota{Volumes: unlimited, Gigabytes: unlimited}))
	}
	for _, q := range quotas {
		if _, err := ensure.Converge(ctx, c.progress, q); err != nil {
			return err
		}
	}
	return nil
}
