package manifests

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestOnlyAnInstallersFieldsAreDroppedWithTheFile(t *testing.T) {
	const head = "{apiVersion: v1, kind: Pod, metadata: {name: a, "
	live := one(t, head+`annotations: {ours: a, theirs: b}, managedFields: [
  {manager: kubectl-client-side-apply, fieldsV1: {"f:metadata": {"f:annotations": {".": {}, "f:ours": {}}}, "f:spec": {
    "f:containers": {'k:{"name":"app"}': {".": {}, "f:name": {},
      "f:env": {'k:{"name":"A"}': {".": {}}, 'k:{"name":"DEBUG"}': {".": {}}},
      "f:ports": {'k:{"containerPort":80,"protocol":"TCP"}': {".": {}}}}}}}},
  {manager: injector, fieldsV1: {"f:metadata": {"f:annotations": {"f:theirs": {}}},
    "f:spec": {"f:containers": {'k:{"name":"sidecar"}': {".": {}}}}}}]},
spec: {containers: [{name: app, env: [{name: A}, {name: DEBUG}], ports: [{containerPort: 80, protocol: TCP}]}, {name: sidecar}]}}`)
	wanted := one(t, head+"}, spec: {containers: [{name: app, env: [{name: A}], ports: [{containerPort: 80}]}]}}")
	want := one(t, head+`annotations: {theirs: b}},
spec: {containers: [{name: app, env: [{name: A}], ports: [{containerPort: 80, protocol: TCP}]}, {name: sidecar}]}}`)

	left := live.DeepCopy()
	if !dropFormerFields(left, live, wanted) || dropFormerFields(left.DeepCopy(), live, wanted) {
		t.Error("the first call must report a loss, and the second none")
	}
	if diff := cmp.Diff(Essence(want), Essence(left)); diff != "" {
		t.Error(diff)
	}
}

func TestListsThatAStrategicPatchWouldSpoilAreFound(t *testing.T) {
	for spec, want := range map[string]bool{
		"containers: [{name: a, ports: [{containerPort: 53}, {containerPort: 53, protocol: UDP}]}]":     true,
		"containers: [{name: a, env: [{name: A}, {name: A}]}]":                                          true,
		"topologySpreadConstraints: [{topologyKey: zone}, {topologyKey: zone}]":                         true,
		"containers: [{name: a, env: [{name: A}]}, {name: b, env: [{name: A}]}], tolerations: [{}, {}]": false,
	} {
		if repeatsMergeKey(one(t, "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {"+spec+"}}")) != want {
			t.Errorf("%s: got %t", spec, !want)
		}
	}
}
