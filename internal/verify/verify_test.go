package verify

import (
	"context"
	"errors"
	"net/netip"
	"strings"
	"testing"
)

func TestAConsoleShowsOnlyAnAddressThatTheGuestHas(t *testing.T) {
	addresses := []netip.Addr{netip.MustParseAddr("192.0.2.15"), netip.MustParseAddr("2001:db8::15")}
	for console, want := range map[string]bool{
		"udhcpc: lease of 192.0.2.15 obtained from 192.0.2.2\r\n": true,
		"eth0: leased 192.0.2.15 for 86400 seconds":               true,
		"if-info: eth0,up,192.0.2.15,24,":                         true,
		"ci-info: | ens3 | True | 2001:DB8::15/64 |":              true,
		"eth0: offered 192.0.2.15 from 192.0.2.2":                 false,
		"udhcpc: broadcasting select for 192.0.2.15, server":      false,
		"DHCPREQUEST for 192.0.2.15 on eth0":                      false,
		"udhcpc: lease of 192.0.2.157 obtained":                   false,
		"":                                                        false,
	} {
		if got := showsAddress(console, addresses); got != want {
			t.Errorf("%q gave %t", console, got)
		}
	}
}

func TestANameThatThisMachineDoesNotKnowIsANotice(t *testing.T) {
	door := FrontDoor{LookUp: func(_ context.Context, host string) ([]string, error) {
		if host == "image.example.test" {
			return nil, errors.New("no such host")
		}
		return []string{"192.0.2.10"}, nil
	}}
	got := door.unknownNames(t.Context(), []string{"identity.example.test", "image.example.test"})[0]
	if got.Outcome != Notice || !strings.Contains(got.Reason, "does not know image.example.test:") {
		t.Errorf("got %v", got)
	}
	if got := door.unknownNames(t.Context(), []string{"identity.example.test"})[0]; got.Outcome != Passed {
		t.Errorf("got %v", got)
	}
}
