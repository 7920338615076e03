//go:build cloud

package cloud

import "testing"

func TestOpenVSwitch(t *testing.T) {
	inLab(t, "openvswitch", []step{
		{"up", install},
		{"verify", verifyWithAServer},
		{"server", bootFromAVolume},
		{"metadata", askTheMetadataAgent("X-Neutron-Network-ID")},
		{"tempest", runTempest},
		{"barbican", keepASecret},
		{"heat", createAStack},
		{"horizon", logInToTheDashboard},
		{"cluster-api", callClusterAPIsWebhooks},
		{"orc", reinstallORC},
		{"again", writeNothingOnASecondUp},
		{"upgrade", upgradeNovaUnderAPing},
		{"down", keepDataThroughDownAndUp},
	})
}

func TestOVN(t *testing.T) {
	inLab(t, "ovn", []step{
		{"up", install},
		{"verify", verifyWithAServer},
		{"server", bootFromAVolume},
		{"metadata", askTheMetadataAgent("X-OVN-Network-ID")},
		{"apis", callTheOtherAPIs},
		{"again", writeNothingOnASecondUp},
		{"compute", addAComputeNode},
	})
}
