package atmosphere

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/go-multierror"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/stackctl/stackctl/config"
)

// Versions lists what stages.NAME.version may be, the default first. Most stages offer no choice.
func Versions(stage string) []string {
	switch stage {
	case "orc":
		return []string{"v2.2.0", "v2.6.0"}
	case "cluster-api":
		var versions []string
		for _, release := range clusterAPIReleases() {
			versions = append(versions, release.core)
		}
		return versions
	}
	return nil
}

// version is the selected one among Versions.
func (c *catalogue) version(stage string) string {
	offered := Versions(stage)
	if chosen := c.cfg.Stages[stage].Version; slices.Contains(offered, chosen) {
		return chosen
	}
	return offered[0]
}

func (c *catalogue) checkVersion(stage string) error {
	chosen, offered := c.cfg.Stages[stage].Version, Versions(stage)
	switch {
	case chosen == "" || slices.Contains(offered, chosen):
		return nil
	case offered == nil:
		return c.cfg.Problem("stages."+stage+".version",
			"this stage has one pinned version; only orc and cluster-api offer a choice")
	}
	return c.cfg.Problem("stages."+stage+".version",
		"%s is not among the pinned versions %s", chosen, strings.Join(offered, ", "))
}

// lockedParts is how many leading numbers of an image's version must be the pinned ones, because the
// chart's flags, CRDs or migrations were written for them. Zero leaves the image free.
func lockedParts(key string) int {
	switch {
	case key == orcImage, strings.HasPrefix(key, "cluster_api_"):
		return 3
	case key == "keycloak": // other majors are untested against Percona, and their migrations have hung it
		return 1
	case strings.HasPrefix(key, "cert_manager_"), strings.HasPrefix(key, "cilium_"), slices.Contains([]string{
		"envoy_gateway", "ingress_nginx_controller", "node_feature_discovery", "percona_xtradb_cluster",
		"percona_xtradb_cluster_operator", "prometheus_operator", "rabbitmq_cluster_operator",
		"rabbitmq_topology_operator", "rook_ceph",
	}, key):
		return 2
	}
	return 0
}

// checkImages refuses overrides that name no image, or a version that does not belong with its chart.
func (c *catalogue) checkImages() error {
	var problems *multierror.Error
	for _, key := range slices.Sorted(maps.Keys(c.cfg.Images.Overrides)) {
		setting := "images.overrides." + key
		if c.pinned[key] == "" {
			problems = multierror.Append(problems, c.cfg.Problem(setting,
				"no built-in stage has an image with this key%s", config.Suggest(key, slices.Sorted(maps.Keys(c.pinned)))))
			continue
		}
		problems = multierror.Append(problems, c.checkTag(setting, key, parseImage(c.image(key)).tag))
	}
	for _, main := range []struct{ stage, key string }{
		{"cilium", "cilium_node"}, {"cert-manager", "cert_manager_controller"},
		{"keycloak", "keycloak"}, {"rook-ceph", "rook_ceph"},
	} {
		if tag := mapAt(c.cfg.Stages[main.stage].Values, "image")["tag"]; tag != nil {
			setting := "stages." + main.stage + ".values.image.tag"
			problems = multierror.Append(problems, c.checkTag(setting, main.key, fmt.Sprint(tag)))
		}
	}
	return problems.ErrorOrNil()
}

func (c *catalogue) checkTag(setting, key, tag string) error {
	parts := lockedParts(key)
	if parts == 0 {
		return nil
	}
	pinned := parseImage(c.pinned[key]).tag
	want := leadingNumbers(pinned, parts)
	switch leadingNumbers(tag, parts) {
	case want:
		return nil
	case "":
		return c.cfg.Problem(setting, "the tag must show the version, such as %s; a digest may follow it", pinned)
	}
	return c.cfg.Problem(setting,
		"%s does not belong with the pinned chart or manifests, which are tested with %s only", tag, want)
}

// leadingNumbers is "1.15" for two parts of v1.15.5-extra, and empty for a tag that is no such version.
func leadingNumbers(tag string, parts int) string {
	parsed, err := version.ParseGeneric(tag)
	if err != nil || len(parsed.Components()) < parts {
		return ""
	}
	return strings.Join(strings.Split(parsed.String(), ".")[:parts], ".")
}
