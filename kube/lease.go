package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/utils/ptr"
)

const (
	// LeaseName is the Lease, in Namespace, that admits one writer.
	LeaseName = "stackctl"

	leaseDuration = 15 * time.Second
	renewEvery    = 2 * time.Second
	// writeWindow is how long after a renewal writes may start. It ends well before anyone may take over.
	writeWindow = 10 * time.Second
	leasePoll   = 250 * time.Millisecond
)

// ErrLeaseLost ends a run whose Lease another has taken.
var ErrLeaseLost = errors.New("this run lost its Lease")

// Lease is the right to write. client-go's leader election gives up during an outage
// that a run must outlast; this one holds writes back instead, until it has renewed.
type Lease struct {
	leases  coordinationclient.LeaseInterface
	plugin  *plugin
	holder  string
	current *coordinationv1.Lease
	renewed atomic.Pointer[time.Time]
	lost    atomic.Bool
	stop    context.CancelFunc
	stopped chan struct{}
}

// AcquireLease takes the Lease, waiting out one left by a run that died, and refuses if its holder is alive.
// lose is called if another run takes it later, or if there are no credentials left to renew it with.
func (c *Client) AcquireLease(
	ctx context.Context, holder string, waiting func(holder string), lose context.CancelCauseFunc,
) (*Lease, error) {
	lease := &Lease{leases: c.Core.CoordinationV1().Leases(Namespace), holder: holder, stopped: make(chan struct{})}
	lease.plugin = c.transport.plugin
	if err := lease.take(ctx, waiting); err != nil {
		return nil, err
	}
	// The Lease outlives an interrupt, which still has records to write.
	var renewing context.Context
	renewing, lease.stop = context.WithCancel(c.life)
	go lease.keep(renewing, lose)
	c.transport.lease.Store(lease)
	return lease, nil
}

func holderOf(lease *coordinationv1.Lease) string { return ptr.Deref(lease.Spec.HolderIdentity, "") }

func (l *Lease) take(ctx context.Context, waiting func(holder string)) error {
	var first *coordinationv1.Lease
	var expiry time.Time
	for {
		seen, err := l.leases.Get(ctx, LeaseName, metav1.GetOptions{})
		switch {
		case apierrors.IsNotFound(err):
			seen = &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Name: LeaseName}}
		case err != nil:
			return fmt.Errorf("read the Lease: %w", err)
		}
		if other := holderOf(seen); other != "" && other != l.holder {
			if first == nil {
				// Clocks differ, so even a Lease that looks expired gets two renewals' time to prove otherwise.
				left := time.Until(ptr.Deref(seen.Spec.RenewTime, metav1.MicroTime{}).Add(leaseDuration))
				first, expiry = seen, time.Now().Add(min(max(left, 2*renewEvery+time.Second), leaseDuration))
				waiting(other)
			}
			if seen.ResourceVersion != first.ResourceVersion {
				return fmt.Errorf("another run is changing this cluster: Lease %s/%s is held by %s", Namespace, LeaseName, other)
			}
			if time.Now().Before(expiry) {
				if err := pause(ctx, leasePoll); err != nil {
					return err
				}
				continue
			}
		}
		seen.Spec.AcquireTime = new(metav1.NowMicro())
		if err := l.write(ctx, seen); !apierrors.IsConflict(err) && !apierrors.IsAlreadyExists(err) {
			return err
		}
	}
}

func (l *Lease) write(ctx context.Context, lease *coordinationv1.Lease) (err error) {
	now := time.Now()
	lease.Spec.HolderIdentity, lease.Spec.RenewTime = &l.holder, new(metav1.NewMicroTime(now))
	lease.Spec.LeaseDurationSeconds = new(int32(leaseDuration.Seconds()))
	if lease.ResourceVersion == "" {
		lease, err = l.leases.Create(ctx, lease, metav1.CreateOptions{})
	} else {
		lease, err = l.leases.Update(ctx, lease, metav1.UpdateOptions{})
	}
	if err != nil {
		return fmt.Errorf("write the Lease: %w", err)
	}
	l.current = lease
	l.renewed.Store(&now)
	return nil
}

func withPriority(ctx context.Context) context.Context {
	return context.WithValue(ctx, policyKey{}, policy{patience: renewEvery, skipLimiter: true})
}

func (l *Lease) keep(ctx context.Context, lose context.CancelCauseFunc) {
	defer close(l.stopped)
	unrefused := time.Now()
	for delay := renewEvery; pause(ctx, delay) == nil; {
		err := l.renew(withPriority(ctx))
		if !refused(err) {
			unrefused = time.Now()
		} else if time.Since(unrefused) > warmUp {
			err = fmt.Errorf("%w: %w", ErrLeaseLost, err)
		}
		// Without credentials, which request met the failure is of no interest.
		err = cmp.Or(l.plugin.gaveUp(), err)
		if errors.Is(err, ErrLeaseLost) || errors.Is(err, errPluginGaveUp) {
			l.lost.Store(true)
			lose(err)
			return
		}
		delay = renewEvery
		if err != nil {
			delay = leasePoll
		}
	}
}

// refused tells a full disk or a withdrawn permission from an outage.
func refused(err error) bool {
	return apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err) ||
		err != nil && permanent().MatchString(err.Error())
}

func (l *Lease) renew(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, writeWindow)
	defer cancel()
	if err := l.write(ctx, l.current); !apierrors.IsConflict(err) && !apierrors.IsNotFound(err) {
		return err
	}
	seen, err := l.leases.Get(ctx, LeaseName, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		return fmt.Errorf("%w: it was deleted", ErrLeaseLost)
	case err != nil:
		return err
	case holderOf(seen) != l.holder:
		return fmt.Errorf("%w to %q", ErrLeaseLost, holderOf(seen))
	}
	return l.write(ctx, seen)
}

func (l *Lease) awaitValid(ctx context.Context) error {
	for !l.lost.Load() {
		if time.Since(*l.renewed.Load()) < writeWindow {
			return nil
		}
		if err := pause(ctx, leasePoll); err != nil {
			return fmt.Errorf("%w while the Lease could not be renewed", err)
		}
	}
	return ErrLeaseLost
}

// Release lets the next run start at once. If that fails the Lease expires by itself.
func (l *Lease) Release() {
	l.stop()
	<-l.stopped
	if l.lost.Swap(true) {
		return
	}
	ctx, cancel := context.WithTimeout(withPriority(context.Background()), 1500*time.Millisecond)
	defer cancel()
	// The test makes this one request, which a renewal still under way cannot conflict with.
	holder, _ := json.Marshal(l.holder)
	const removeIfOurs = `[{"op":"test","path":"/spec/holderIdentity","value":%s},` +
		`{"op":"remove","path":"/spec/holderIdentity"}]`
	patch := fmt.Appendf(nil, removeIfOurs, holder)
	_, _ = l.leases.Patch(ctx, LeaseName, types.JSONPatchType, patch, metav1.PatchOptions{})
}

func pause(ctx context.Context, length time.Duration) error {
	select {
	case <-time.After(length):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
