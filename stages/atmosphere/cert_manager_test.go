package atmosphere

import (
	"strings"
	"testing"

	"github.com/stackctl/stackctl/stack/spec"
)

func TestCertManagerGetsRootsThatExistInItsContainer(t *testing.T) {
	ubuntu := spec.Node{Controller: true, System: "Ubuntu 24.04.1 LTS"}
	rocky := spec.Node{Controller: true, System: "Rocky Linux 9.4 (Blue Onyx)"}
	for want, nodes := range map[string][]spec.Node{
		"path:/etc/ssl/certs":                  {ubuntu, ubuntu, {System: rocky.System}},
		"path:/etc/pki/ca-trust/extracted/pem": {rocky, rocky},
		"<nil>":                                {ubuntu, rocky},
	} {
		layer := layerOf(t, "profile: aio")
		layer.env.Facts.Nodes = nodes
		if got := layer.setting("cert-manager.volumes"); !strings.Contains(got, want) {
			t.Errorf("%+v: got %s, want %s", nodes, got, want)
		}
	}
}
