package atmosphere

import (
	"time"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/source"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/wait"
)

func (c *catalogue) envoyGatewayStage() spec.Stage {
	chart := releaseStep("envoy-gateway-system", "envoy-gateway", fixedLayers(
		valueAt("global.images.envoyGateway", c.withPullPolicy(config.Values{"image": c.image("envoy_gateway")})),
		valueAt("global.images.ratelimit", c.withPullPolicy(config.Values{"image": c.image("envoy_ratelimit")})),
		valueAt("deployment.envoyGateway.image", config.Values{
			"repository": parseImage(c.image("envoy_gateway")).name(), "tag": parseImage(c.image("envoy_gateway")).pinnedTag(),
		}),
		c.pullPolicyAt("deployment.envoyGateway.imagePullPolicy"),
	))
	chart.Chart.Source, chart.Chart.Dir = source.Kubernetes, "roles/envoy_gateway/files/chart"

	class := fixedStep("gateway-class", "", object("gateway.networking.k8s.io/v1", "GatewayClass", "", "eg",
		valueAt("spec.controllerName", "gateway.envoyproxy.io/gatewayclass-controller")))
	class.Wait = []wait.Target{wait.Condition("gatewayclasses.gateway.networking.k8s.io", "", "eg", "Accepted")}

	return spec.Stage{
		Name: "envoy-gateway", Summary: "Gateway API and its Envoy implementation", Estimate: 40 * time.Second,
		Steps: []spec.Step{chart, class},
	}
}
