package atmosphere

import (
	"fmt"
	"maps"
	"slices"
	"strings"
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

func TestPodsThatMountTheBundleRollOnlyWhenTheAuthorityChanges(t *testing.T) {
	const acme = oneNodeCloud + "tls: {acme: {email: %s@example.test, server: 'https://%s.example.test'}}"
	selfSigned, first := layerOf(t, oneNodeCloud), layerOf(t, fmt.Sprintf(acme, "a", "one"))
	otherEmail, otherServer := layerOf(t, fmt.Sprintf(acme, "b", "one")), layerOf(t, fmt.Sprintf(acme, "a", "two"))
	for _, at := range []string{
		"keystone.pod.mounts", "horizon.pod.mounts", "heat.pod.mounts", "magnum.pod.mounts", prometheusStack + ".grafana.podAnnotations",
		prometheusStack + ".prometheus.prometheusSpec.podMetadata", prometheusStack + ".alertmanager.alertmanagerSpec.podMetadata",
	} {
		if pods := first.setting(at); pods == selfSigned.setting(at) || pods == otherServer.setting(at) || pods != otherEmail.setting(at) {
			t.Errorf("%s does not follow the authority: %s", at, pods)
		}
		name, _, _ := strings.Cut(at, ".")
		if stage := first.stages[name]; !slices.Contains(slices.Concat(stage.Needs, stage.Uses), "cluster-issuer") {
			t.Errorf("%s may roll before the bundle has changed", name)
		}
	}
}
