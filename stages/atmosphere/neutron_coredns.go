package atmosphere

import (
	"context"
	"fmt"
	"net/netip"
	"time"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/source"
	"github.com/stackctl/stackctl/stack/spec"
)

func (c *catalogue) neutronCoreDNS() spec.Stage {
	values := func(_ context.Context, env *spec.Env) (config.Values, error) {
		address, err := c.guestResolver(env)
		if err != nil {
			return nil, err
		}
		return staticValues("neutron-coredns", nested(config.Values{
			"image":        c.repositoryImage("neutron_coredns"),
			"replicaCount": c.replicas(3), "service.clusterIP": address,
		}), c.pullPolicyAt("image.pullPolicy"))
	}
	return spec.Stage{
		Name: "neutron-coredns", Summary: "Name resolution for guests", Estimate: 40 * time.Second,
		Steps: []spec.Step{{Name: "neutron-coredns", Chart: &spec.Chart{
			Release: "neutron-coredns", Namespace: openStackNamespace,
			Source: source.Atmosphere, Dir: "charts/coredns", Values: values,
		}}},
	}
}

// guestResolver is the address of neutron-coredns: the one that the user gave it, else the twentieth
// of the Service range. Kubernetes hands out the lowest addresses of that range last.
func (c *catalogue) guestResolver(env *spec.Env) (string, error) {
	if service, ok := c.cfg.Stages["neutron-coredns"].Values["service"].(config.Values); ok {
		if chosen, ok := service["clusterIP"].(string); ok {
			return chosen, nil
		}
	}
	return nthAddress(env.Facts.ServiceCIDR, 20)
}

func nthAddress(network netip.Prefix, n int) (string, error) {
	address := network.Masked().Addr()
	for range n {
		address = address.Next()
	}
	if !network.Contains(address) {
		return "", fmt.Errorf("the Service range %s has no address number %d: "+
			"set stages.neutron-coredns.values.service.clusterIP", network, n)
	}
	return address.String(), nil
}
