package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"slices"
	"strings"

	"github.com/stackctl/stackctl/config"
)

// CanPropose says whether this machine could be made a node by this user.
func CanPropose() bool {
	_, err := os.Stat(systemdMarker)
	return err == nil && os.Geteuid() == 0
}

// Propose looks at this machine, changes nothing, and returns the config for an all-in-one on it.
func Propose(ctx context.Context) ([]byte, error) {
	this := machine{Node: config.Node{Local: true}}
	found, err := this.takeSurvey(ctx)
	if err != nil {
		return nil, fmt.Errorf("look at this machine: %w", err)
	}
	return propose(&found)
}

// propose spells out the version and the ranges, so that the config outlasts a change of the defaults.
func propose(s *survey) ([]byte, error) {
	if s.has(stateDir) {
		return nil, errors.New("stackctl has set this machine up before: give the config that it used with -f")
	}
	if s.source == "" {
		return nil, errors.New("this machine has no default route over IPv4, so its address is not clear: " +
			"write a config with nodes")
	}
	taken := append(s.routed(), netip.MustParsePrefix(config.DefaultOctaviaCIDR))
	choose := func(usual string) netip.Prefix {
		chosen := netip.MustParsePrefix(usual)
		if slices.ContainsFunc(taken, chosen.Overlaps) {
			// With nothing free, preflight explains the overlap.
			chosen = cmp.Or(freeRange(taken), chosen)
		}
		taken = append(taken, chosen)
		return chosen
	}
	name, _, _ := strings.Cut(strings.ToLower(s.hostname), ".")
	pods := choose(config.DefaultPodCIDR)
	text := fmt.Sprintf(`# An all-in-one on this machine, with self-signed certificates and Ceph on a loop file.
apiVersion: %s
kind: %s
profile: aio
domain: %s.nip.io
nodes:
  - {name: %q, address: %s, local: true}
kubernetes:
  version: %s
  podCIDR: %s
  serviceCIDR: %s
`, config.APIVersion, config.Kind, s.source, name, s.source,
		config.DefaultKubernetesVersion, pods, choose(config.DefaultServiceCIDR))
	if !s.kvm {
		text += "host:\n  hypervisor: qemu # This machine has no KVM, so instances are emulated, which is slow.\n"
	}
	return []byte(text), nil
}
