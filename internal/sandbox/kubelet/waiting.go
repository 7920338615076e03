package kubelet

import (
	"cmp"
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/stackctl/stackctl/internal/sandbox/world"
)

// obstacle is why a container cannot start.
type obstacle struct {
	// reason is the container's, if it changes; event is the warning's.
	reason, event, message string
}

// pause waits for a signal or a timer, and meanwhile publishes a status that has become due.
func (p *pod) pause(ctx context.Context, signal <-chan struct{}, timer <-chan time.Time) error {
	for {
		select {
		case <-signal:
			return nil
		case <-timer:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-p.unpublished:
			if err := p.publish(ctx); err != nil {
				return err
			}
		}
	}
}

func (p *pod) sleep(ctx context.Context, d time.Duration) error {
	if d <= 0 {
		return ctx.Err()
	}
	return p.pause(ctx, nil, time.After(d))
}

// spend lets modelled time pass.
func (p *pod) spend(ctx context.Context, modelled time.Duration) error {
	return p.sleep(ctx, p.world.Pace.Of(modelled))
}

func (p *pod) await(ctx context.Context, met func(*world.View) bool) error {
	for {
		view := p.world.NewView()
		if met(view) {
			view.Close()
			return ctx.Err()
		}
		err := p.pause(ctx, view.Changed(), nil)
		view.Close()
		if err != nil {
			return err
		}
	}
}

// overcome waits until check finds no obstacle, and reports each that it does find.
func (p *pod) overcome(ctx context.Context, status *corev1.ContainerStatus, check func(*world.View) *obstacle) error {
	before := status.State
	var last obstacle
	return p.await(ctx, func(v *world.View) bool {
		found := check(v)
		switch {
		case found == nil:
			p.warning = nil
			p.set(status, before)
		case *found != last:
			last, p.warning = *found, found
			p.set(status, waiting(cmp.Or(found.reason, before.Waiting.Reason), found.message))
		}
		return found == nil
	})
}

// backOff reports an obstacle at once and waits for a time.
func (p *pod) backOff(ctx context.Context, status *corev1.ContainerStatus, found *obstacle, d time.Duration) error {
	p.warning = found
	p.set(status, waiting(found.reason, found.message))
	if err := p.publish(ctx); err != nil {
		return err
	}
	return p.sleep(ctx, d)
}
