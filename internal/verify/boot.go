package verify

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"time"

	"github.com/stackctl/stackctl/internal/ensure"
	"github.com/stackctl/stackctl/internal/openstack"
	"github.com/stackctl/stackctl/kube"
)

const (
	bootTimeout = 10 * time.Minute
	// addressTimeout leaves an emulated CPU the time to start a full distribution.
	addressTimeout  = 5 * time.Minute
	floatingTimeout = 2 * time.Minute
	// cleanUpTimeout bounds the deletions, which also follow an interrupt.
	cleanUpTimeout = 3 * time.Minute
)

// trial is one server's life.
type trial struct {
	Options
	cloud *openstack.Cloud
	guest openstack.Guest
	// caller is nil while the guest has no floating IP.
	caller *caller
}

// tryServer boots a server, sees it use the network, and removes it whatever happened.
func tryServer(ctx context.Context, client *kube.Client, cloud *openstack.Cloud, options Options) []Check {
	t := &trial{Options: options, cloud: cloud}
	want := *options.Boot
	err := t.within(ctx, bootTimeout, func(ctx context.Context) (err error) {
		t.guest, err = cloud.Boot(ctx, want)
		return err
	})
	checks := []Check{judge("boot", fmt.Sprintf("%s as %s on %s", want.Image, want.Flavor, want.Network), err)}
	if err == nil {
		checks = append(checks, t.network(ctx, client)...)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTimeout)
	defer cancel()
	return append(checks, judge("clean-up", openstack.TrialName, cloud.RemoveTrial(ctx)))
}

func (t *trial) network(ctx context.Context, client *kube.Client) []Check {
	floating := Check{Name: "floating IP", Target: t.Boot.Network, Outcome: Skipped}
	switch {
	case t.Boot.Direct:
		floating.Reason = "the server is on the network itself"
	case !t.guest.Routed:
		floating.Reason = "no router leads from this network to an external one with a gateway"
	default:
		floating = judge(floating.Name, floating.Target, t.within(ctx, floatingTimeout, func(ctx context.Context) error {
			address, err := t.cloud.Float(ctx, t.guest)
			if err == nil {
				t.caller, err = newCaller(ctx, client, address)
			}
			return err
		}))
	}
	address := judge("address", strings.Trim(fmt.Sprint(t.guest.Addresses), "[]"), t.await(ctx, addressTimeout,
		"the guest's address", t.hasAddress))
	switch {
	case t.caller == nil:
	case address.Outcome == Failed:
		floating = Check{floating.Name, t.caller.address.String(), Skipped, "the guest has no address"}
	default:
		floating = judge(floating.Name, t.caller.address.String(), t.await(ctx, floatingTimeout,
			"the floating IP", t.caller.call))
	}
	return []Check{address, floating}
}

// await repeats a look until it passes.
func (t *trial) await(ctx context.Context, limit time.Duration, subject string,
	look func(context.Context) error) error {
	return t.within(ctx, limit, func(ctx context.Context) error {
		return ensure.Retry(ctx, t.Progress, subject, func() error {
			err := look(ctx)
			if err != nil && ctx.Err() == nil {
				// Only the text: Nova answers with a conflict for as long as a console is not there.
				return ensure.Transient(errors.New(err.Error()))
			}
			return err
		})
	})
}

// hasAddress takes the console's word. An image that prints nothing shows its address by answering.
func (t *trial) hasAddress(ctx context.Context) error {
	console, err := t.cloud.Console(ctx, t.guest)
	if showsAddress(console, t.guest.Addresses) || t.caller != nil && t.caller.call(ctx) == nil {
		return nil
	}
	if err != nil {
		return err
	}
	if console = strings.TrimSpace(console); console == "" {
		return errors.New("its console is empty")
	}
	last := console[strings.LastIndexByte(console, '\n')+1:]
	return fmt.Errorf("its console shows no lease, and ends with %.120q", last)
}

// showsAddress looks for an address in any client's words, but not as one that was only offered or asked for.
func showsAddress(console string, addresses []netip.Addr) bool {
	parts := func(r rune) bool { return !strings.ContainsRune("0123456789abcdef.:", r) }
	for line := range strings.Lines(strings.ToLower(console)) {
		if strings.Contains(line, "offer") || strings.Contains(line, "select") || strings.Contains(line, "request") {
			continue
		}
		for word := range strings.FieldsFuncSeq(line, parts) {
			for _, address := range addresses {
				if strings.TrimRight(word, ".:") == address.String() {
					return true
				}
			}
		}
	}
	return false
}
