package atmosphere

import (
	"maps"
	"slices"
	"testing"

	"github.com/stackctl/stackctl/stages"
)

func TestEachPublicNameIsGatedAfterTheVIPAndHoldsUpNoStage(t *testing.T) {
	for settings, withoutIngress := range map[string]int{threeNodeCloud: 0, cephlessCloud + "stages: {keycloak: {enabled: false}}": 2} {
		layer := layerOf(t, settings)
		gate, _ := layer.step("certificates", "issued")
		if got, want := len(gate.Wait), len((&catalogue{cfg: layer.env.Config}).servedHostnames())-withoutIngress; got != want {
			t.Errorf("%d gates for %d names", got, want)
		}
		if !slices.Contains(layer.stages["certificates"].Needs, "keepalived") {
			t.Error("the certificates' time runs before there is a VIP")
		}
		graph, err := graphOf(slices.Collect(maps.Values(layer.stages)))
		if err != nil {
			t.Fatal(err)
		}
		for name := range layer.stages {
			if name != "certificates" && graph.Reach(stages.Stage.Edges, name)["certificates"] {
				t.Errorf("%s waits for the certificates", name)
			}
		}
	}
}
