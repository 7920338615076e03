package atmosphere

import (
	"fmt"

	"github.com/stackctl/stackctl/config"
)

// container locates a container of an OpenStack-Helm chart by its workload's name and its place in the pod.
type container struct {
	workload string
	index    int
}

// startupPatch repeats a readiness check every 5 s until it first passes, and gives up after half an hour,
// as the most patient liveness probe does. The kubelet then runs the readiness probe at once, and from there
// on at the chart's own period: many of these checks are too heavy to run often on a working cloud.
const startupPatch = `[
{"op": "add", "path": "%[1]s/readinessProbe/initialDelaySeconds", "value": 0},
{"op": "copy", "from": "%[1]s/readinessProbe", "path": "%[1]s/startupProbe"},
{"op": "add", "path": "%[1]s/startupProbe/periodSeconds", "value": 5},
{"op": "add", "path": "%[1]s/startupProbe/failureThreshold", "value": 360}]`

// startupProbes patches a service's slow containers, unless the user has taken charge of their probes.
func (c *catalogue) startupProbes(s service) []config.Patch {
	if c.overridden(s.name, "pod.probes") || c.overridden(s.name, "pod.sidecars") {
		return nil
	}
	var patches []config.Patch
	for _, slow := range s.slowProbes {
		patches = append(patches, config.Patch{
			Target: workloadTarget(slow.workload),
			Patch:  fmt.Sprintf(startupPatch, fmt.Sprintf("/spec/template/spec/containers/%d", slow.index)),
		})
	}
	return patches
}

// workloadTarget selects a workload of an OpenStack-Helm chart. A DaemonSet comes in several,
// with a suffix for each group of nodes that has settings of its own.
func workloadTarget(name string) *config.PatchTarget {
	return &config.PatchTarget{Group: "apps", Name: name + "(-.*)?", LabelSelector: "release_group"}
}
