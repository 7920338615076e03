package node

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackctl/stackctl/manifests"
)

func TestAWorkloadCountsWhatKeepsRunningAndListsImagesInOrder(t *testing.T) {
	var got Workload
	for _, object := range must(manifests.Decode([]byte(`
{apiVersion: batch/v1, kind: Job, metadata: {name: a}, spec: {template: {spec: {containers: [{image: job, resources: {requests: {cpu: 9}}}]}}}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {replicas: 2, template: {spec: {initContainers: [{image: job}], containers: [{image: api, resources: {requests: {cpu: 100m}}}]}}}}
---
{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: a}, spec: {template: {spec: {containers: [{image: agent}]}}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {helperImage: 'helper:1', image: 'a.test/ratelimit:1'}}
---
{apiVersion: example.test/v1, kind: Database, metadata: {name: a},
 spec: {pxc: {image: db, size: 3, resources: {requests: {memory: 1Gi}}}, pmm: {image: db, enabled: false}}}
`))) {
		must(0, got.Add(object))
	}
	want := Workload{
		Images: []string{"job", "api", "agent", "helper:1", "db"}, DaemonImages: []string{"agent"},
		MilliCPU: 200, Memory: 3 * gib, Pods: 6, DaemonMemory: podMemory,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
