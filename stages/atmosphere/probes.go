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

// impatientPatch shortens a startup probe's wait for a reply. What it asks before the service listens is never
// answered, and the chart would wait a minute for that.
const impatientPatch = `[
{"op": "add", "path": "%[1]s/startupProbe/exec/command/0", "value": "env"},
{"op": "add", "path": "%[1]s/startupProbe/exec/command/1", "value": "RPC_PROBE_TIMEOUT=10"}]`

// startupProbes patches a service's slow containers, unless the user has taken charge of their probes.
func (c *catalogue) startupProbes(s service) []config.Patch {
	if c.overridden(s.name, "pod.probes") || c.overridden(s.name, "pod.sidecars") {
		return nil
	}
	var patches []config.Patch
	for _, slow := range s.slowProbes {
		patches = append(patches, slow.patches(startupPatch)...)
	}
	for _, asked := range s.rpcProbes {
		patches = append(patches, asked.patches(impatientPatch)...)
	}
	return patches
}

// patches fills the container's path into a JSON patch.
func (c container) patches(format string) []config.Patch {
	path := fmt.Sprintf("/spec/template/spec/containers/%d", c.index)
	return workloadPatches(c.workload, fmt.Sprintf(format, path))
}

// workloadPatches aims a patch at a workload of an OpenStack-Helm chart, whatever its kind. Only a DaemonSet's name
// takes a suffix: there is one for each group of nodes that has settings of its own.
func workloadPatches(name, patch string) []config.Patch {
	return []config.Patch{
		{Target: &config.PatchTarget{Kind: "Deployment|StatefulSet", Name: name}, Patch: patch},
		{Target: &config.PatchTarget{Kind: "DaemonSet", Name: name + "(-.*)?"}, Patch: patch},
	}
}
