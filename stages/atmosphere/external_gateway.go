package atmosphere

import (
	"context"
	_ "embed"
	"fmt"
	"net/netip"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
)

//go:embed scripts/gateway.sh
var gatewayScript string

// gatewaySteps make the node the router of the external network when no interface leads to a real one.
// Open vSwitch forgets its bridges at a reboot, so a pod keeps the address and the rules in place.
func (c *catalogue) gatewaySteps() []spec.Step {
	if c.cfg.Network.Gateway == "" {
		return nil
	}
	build := func(ctx context.Context, env *spec.Env) ([]*unstructured.Unstructured, error) {
		settings, err := c.gatewaySettings(ctx, env)
		if err != nil {
			return nil, err
		}
		router := c.scriptContainer("gateway", gatewayScript, settings...)
		router["securityContext"] = nested(config.Values{
			"runAsUser": int64(0), "capabilities.add": []any{"NET_ADMIN", "NET_RAW"},
		})
		router["readinessProbe"] = nested(config.Values{
			"exec.command": []any{"test", "-e", "/tmp/ready"}, "periodSeconds": int64(5),
		})
		return []*unstructured.Unstructured{componentWorkload("DaemonSet", "neutron", "external-gateway", config.Values{
			"hostNetwork": true, "automountServiceAccountToken": false, "containers": []any{router},
		})}, nil
	}
	return []spec.Step{builtStep("gateway", openStackNamespace, build)}
}

// gatewaySettings are the script's variables.
func (c *catalogue) gatewaySettings(ctx context.Context, env *spec.Env) ([]any, error) {
	gateway, err := netip.ParsePrefix(c.cfg.Network.Gateway)
	if err != nil {
		return nil, fmt.Errorf("network.gateway: %w", err)
	}
	pods, err := c.podRanges(ctx, env)
	if err != nil {
		return nil, err
	}
	services, err := serviceRanges(ctx, env)
	if err != nil {
		return nil, err
	}
	settings := anyList(
		envVar("BRIDGE", externalBridge), envVar("GATEWAY", gateway.String()), envVar("NETWORK", gateway.Masked().String()),
		envVar("SERVICE_RANGES", strings.Join(services, " ")), envVar("POD_RANGES", strings.Join(pods, " ")),
	)
	if !c.enabled("neutron-coredns") {
		return settings, nil
	}
	resolver, err := c.guestResolver(env)
	return append(settings, envVar("RESOLVER", resolver)), err
}

// serviceRanges are the cluster's IPv4 ranges for Services. Before Kubernetes 1.33 it does not publish them.
func serviceRanges(ctx context.Context, env *spec.Env) ([]string, error) {
	var ranges []string
	if env.Cluster != nil {
		published, err := env.Cluster.Core.NetworkingV1().ServiceCIDRs().List(ctx, metav1.ListOptions{})
		if err != nil && !apierrors.IsNotFound(err) {
			return nil, fmt.Errorf("list the Service ranges: %w", err)
		}
		for _, item := range published.Items {
			for _, cidr := range item.Spec.CIDRs {
				if !strings.Contains(cidr, ":") {
					ranges = append(ranges, cidr)
				}
			}
		}
	}
	if len(ranges) == 0 {
		return []string{env.Facts.ServiceCIDR.String()}, nil
	}
	return ranges, nil
}
