package openstack

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/stackctl/stackctl/internal/ensure"
)

// Rule admits IPv4 traffic.
type Rule struct {
	Protocol string
	// Port is zero for a protocol that has none.
	Port int
	// From is a prefix, or empty for anywhere.
	From string
}

type securityGroup struct {
	ref
	Name      string `json:"name"`
	ProjectID string `json:"project_id"`
}

type rule struct {
	GroupID       string `json:"security_group_id"`
	ProjectID     string `json:"project_id"`
	Direction     string `json:"direction"`
	EtherType     string `json:"ethertype"`
	Protocol      string `json:"protocol"`
	PortMin       int    `json:"port_range_min,omitempty"`
	PortMax       int    `json:"port_range_max,omitempty"`
	RemotePrefix  string `json:"remote_ip_prefix,omitempty"`
	RemoteGroupID string `json:"remote_group_id,omitempty"`
}

func (c *Cloud) securityGroup(projectID, name string) ensure.Resource[securityGroup] {
	return listed(c.neutron("security-groups", "security_group"), name,
		url.Values{"name": {name}, "project_id": {projectID}}, securityGroup{Name: name, ProjectID: projectID})
}

// EnsureSecurityGroup converges a project's group and returns its ID. Rules that others added stay.
func (c *Cloud) EnsureSecurityGroup(ctx context.Context, projectID, name string, rules []Rule) (string, error) {
	id, err := converge(ctx, c, c.securityGroup(projectID, name))
	if err != nil {
		return "", err
	}
	for _, r := range rules {
		want := rule{
			GroupID: id, ProjectID: projectID, Direction: "ingress", EtherType: "IPv4",
			Protocol: r.Protocol, PortMin: r.Port, PortMax: r.Port, RemotePrefix: r.From,
		}
		_, err := ensure.Converge(ctx, c.progress, ensure.Resource[rule]{
			Name: strings.TrimSpace(fmt.Sprintf("rule of %s for %s/%d %s", name, r.Protocol, r.Port, r.From)),
			Find: func(ctx context.Context) ([]rule, error) {
				rulesPath := "security-group-rules?security_group_id=" + url.QueryEscape(id)
				all, err := read[[]rule](ctx, c.network, rulesPath, "security_group_rules")
				return slices.Compact(ensure.Keep(all, want.same)), err
			},
			Create: func(ctx context.Context) (rule, error) {
				return write[rule](ctx, c.network, http.MethodPost, "security-group-rules", "security_group_rule", want)
			},
		})
		if err != nil {
			return "", err
		}
	}
	return id, nil
}

// same judges as Neutron does when it refuses a duplicate.
func (r rule) same(other rule) bool {
	other.ProjectID = r.ProjectID
	if other.RemotePrefix == "0.0.0.0/0" {
		other.RemotePrefix = ""
	}
	return r == other
}
