package kubelet

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/stackctl/stackctl/internal/sandbox/pace"
	"github.com/stackctl/stackctl/internal/sandbox/world"
)

// failedPulls is how often a pull that never succeeds is tried. A real kubelet does not stop.
const failedPulls = 4

// pullFailure is a state that a failing pull stays in for a time.
type pullFailure struct {
	*obstacle
	lasts time.Duration
}

// imageReference is the grammar of container runtimes: [host[:port]/]path[:tag][@digest].
var imageReference = sync.OnceValue(func() *regexp.Regexp {
	const host, element = `([a-zA-Z0-9.-]+|\[[0-9a-fA-F:]+\])(:[0-9]+)?`, `[a-z0-9]+((\.|__?|-+)[a-z0-9]+)*`
	return regexp.MustCompile(`^(` + host + `/)?` + element + `(/` + element + `)*` +
		`(:\w[\w.-]{0,127})?(@(sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128}))?$`)
})

// pull returns when the node has the container's image, which for some names is never.
func (p *pod) pull(ctx context.Context, container *corev1.Container, status *corev1.ContainerStatus) error {
	image, before := container.Image, status.State
	failures, forever := pullFailures(image)
	for attempt := 0; attempt == 0 || forever && attempt < failedPulls; attempt++ {
		for _, failure := range failures {
			if err := p.backOff(ctx, status, failure.obstacle, failure.lasts); err != nil {
				return err
			}
		}
	}
	if forever {
		return p.pause(ctx, nil, nil)
	}
	p.set(status, before)
	if p.world.Pace == 0 {
		return nil
	}
	pulled := make(chan struct{})
	if other, started := p.node.pulls.LoadOrStore(image, pulled); started {
		return p.pause(ctx, other.(chan struct{}), nil)
	}
	p.world.Go(func(ctx context.Context) {
		p.node.pullSlots <- struct{}{}
		_ = world.Sleep(ctx, p.world.Pace.Of(pace.Pull(image)))
		<-p.node.pullSlots
		close(pulled)
	})
	return p.pause(ctx, pulled, nil)
}

// pullFailures are the states that a pull goes through, in the words of a kubelet with containerd.
func pullFailures(image string) (states []pullFailure, forever bool) {
	failed := func(code, cause string, backOff time.Duration) []pullFailure {
		message := fmt.Sprintf("rpc error: code = %s desc = failed to pull and unpack image %[2]q: "+
			"failed to resolve reference %[2]q: %s", code, image, cause)
		return []pullFailure{
			{&obstacle{"ErrImagePull", "Failed", fmt.Sprintf("Failed to pull image %q: %s", image, message)}, backOff / 4},
			{&obstacle{
				"ImagePullBackOff", "Failed", fmt.Sprintf("Back-off pulling image %q: ErrImagePull: %s", image, message),
			}, backOff},
		}
	}
	switch {
	case !imageReference().MatchString(image):
		message := fmt.Sprintf("Failed to apply default image tag %[1]q: "+
			"couldn't parse image name %[1]q: invalid reference format", image)
		return []pullFailure{{&obstacle{"InvalidImageName", "InspectFailed", message}, time.Second}}, true
	case strings.Contains(image, "missing"), strings.Contains(image, "does-not-exist"):
		return failed("NotFound", image+": not found", 400*time.Millisecond), true
	case strings.Contains(image, "unmirrored"):
		// containerd reports a mirror's 404 rather than the registry's timeout.
		return failed("NotFound", image+": not found", 4*time.Second), false
	case strings.Contains(image, "rate-limited"):
		const cause = "429 Too Many Requests - Server message: toomanyrequests: You have reached your pull rate limit"
		return failed("Unknown", cause, 1600*time.Millisecond), false
	case strings.Contains(image, "slow-registry"):
		return failed("DeadlineExceeded", "i/o timeout", 1600*time.Millisecond), false
	}
	return nil, false
}
