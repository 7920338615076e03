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

const pullRetry = time.Second

// imageReference is the grammar of container runtimes: [host[:port]/]path[:tag][@digest].
var imageReference = sync.OnceValue(func() *regexp.Regexp {
	const host, element = `([a-zA-Z0-9.-]+|\[[0-9a-fA-F:]+\])(:[0-9]+)?`, `[a-z0-9]+((\.|__?|-+)[a-z0-9]+)*`
	return regexp.MustCompile(`^(` + host + `/)?` + element + `(/` + element + `)*(:\w[\w.-]{0,127})?(@(sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128}))?$`)
})

// pull returns when the node has the container's image, which for some names is never.
func (p *pod) pull(ctx context.Context, container *corev1.Container, status *corev1.ContainerStatus) error {
	image, before := container.Image, status.State
	failures, forever := pullFailures(image)
	for _, failure := range failures {
		if err := p.backOff(ctx, status, failure, pullRetry); err != nil {
			return err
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
func pullFailures(image string) (states []*obstacle, forever bool) {
	failed := func(code, cause string) []*obstacle {
		message := fmt.Sprintf("rpc error: code = %s desc = failed to pull and unpack image %[2]q: failed to resolve reference %[2]q: %s", code, image, cause)
		return []*obstacle{
			{"ErrImagePull", "Failed", message},
			{"ImagePullBackOff", "Failed", fmt.Sprintf("Back-off pulling image %q: ErrImagePull: %s", image, message)},
		}
	}
	switch {
	case !imageReference().MatchString(image):
		message := fmt.Sprintf("Failed to apply default image tag %[1]q: couldn't parse image name %[1]q: invalid reference format", image)
		return []*obstacle{{"InvalidImageName", "InspectFailed", message}}, true
	case strings.Contains(image, "missing"), strings.Contains(image, "does-not-exist"):
		return failed("NotFound", image+": not found"), true
	case strings.Contains(image, "rate-limited"):
		return failed("Unknown", "429 Too Many Requests - Server message: toomanyrequests: You have reached your pull rate limit"), false
	case strings.Contains(image, "slow-registry"):
		return failed("DeadlineExceeded", "i/o timeout"), false
	}
	return nil, false
}
