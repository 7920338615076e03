package rendered

import (
	"maps"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Render returns a stage's objects under the given settings, laid over an all-in-one cloud with Ceph.
type Render func(t *testing.T, stage, settings string) []*unstructured.Unstructured

// TestCorrections tests what the catalogue changes in single charts, because their defaults fail on a real cloud.
func TestCorrections(t *testing.T, render Render) {
	t.Run("OVN makes the external bridge without an interface", render.bareBridge)
	t.Run("Designate's worker reads a list of pools", render.pools)
	t.Run("Manila's bootstrap waits for its API", render.shareType)
	t.Run("Nova's conductor and scheduler wait for Placement", render.placement)
}

func (render Render) bareBridge(t *testing.T) {
	const bare, own = `{"br-ex":null}`, `{"br-ex":"eth2"}`
	bridges := mountedFiles(t, render(t, "ovn", `
network: {backend: ovn}
stages:
  ovn:
    values:
      overrides:
        ovn_controller:
          labels:
            kubernetes.io/hostname::one: {values: {conf: {ovn_encap_type: vxlan}}}
            role::gateway: {values: {conf: {auto_bridge_add: {br-ex: eth2}}}}
`), "auto_bridge_add")
	all := slices.Sorted(maps.Values(bridges))
	if bridges["ovn-controller-default"] != bare || !slices.Equal(all, []string{own, bare, bare}) {
		t.Errorf("the controllers make the bridges %v", bridges)
	}
}

func (render Render) pools(t *testing.T) {
	objects := render(t, "designate", "stages: {designate: {enabled: true}}")
	pools := mountedFiles(t, objects, "pools.yaml")["designate-worker"]
	if pools != "[]" {
		t.Errorf("it reads %s", pools)
	}
}

func (render Render) shareType(t *testing.T) {
	waiting := waitingFor(t, render(t, "manila", "stages: {manila: {enabled: true}}"), "manila-api")
	if !slices.Contains(waiting, "manila-bootstrap") {
		t.Errorf("only %v wait for the API", waiting)
	}
}

func (render Render) placement(t *testing.T) {
	// nova-compute-ironic has no probe, so the render fails if it is taken for one of nova-compute's DaemonSets.
	objects := render(t, "nova", "stages: {nova: {values: {manifests: {statefulset_compute_ironic: true}}}}")
	waiting := waitingFor(t, objects, "placement-api")
	if !slices.Equal(waiting, []string{"nova-conductor", "nova-scheduler"}) {
		t.Errorf("%v wait for Placement", waiting)
	}
}
