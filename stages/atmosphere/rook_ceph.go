package atmosphere

import (
	"slices"
	"strings"
	"time"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
)

func (c *catalogue) rookCephStage() spec.Stage {
	isLoop := func(device string) bool { return strings.HasPrefix(device, "/dev/loop") }
	own := c.cfg.Storage.Ceph
	return spec.Stage{
		Name: "rook-ceph", Summary: "Rook, the Ceph operator", Estimate: 45 * time.Second,
		Steps: []spec.Step{releaseStep("rook-ceph", "rook-ceph", fixedLayers(
			valueAt("image", c.repositoryImage("rook_ceph")),
			valuesIf(own != nil && slices.ContainsFunc(own.Devices, isLoop), config.Values{"allowLoopDevices": true}),
		))},
	}
}
