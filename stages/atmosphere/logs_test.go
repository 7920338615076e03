package atmosphere

import "testing"

func TestLokisGatewayCanRollOnOneNode(t *testing.T) {
	const strategy = "loki.gateway.deploymentStrategy.rollingUpdate"
	for settings, want := range map[string]string{oneNodeCloud: "map[maxSurge:0 maxUnavailable:1]", threeNodeCloud: "<nil>"} {
		if got := layerOf(t, settings).setting(strategy); got != want {
			t.Errorf("%s: got %s, want %s", settings, got, want)
		}
	}
}
