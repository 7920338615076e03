package atmosphere

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/source"
	"github.com/stackctl/stackctl/stack/spec"
)

// service describes an OpenStack-Helm chart. Its stage, release, chart and static values share its name.
type service struct {
	name, summary string
	estimate      time.Duration
	// uses are the stages its pods wait for, beside those that its endpoints imply.
	uses []string
	// trusts says that its pods mount the CA bundle.
	trusts bool
	// chartNeeds are the stages whose CRDs and webhooks the chart's objects meet.
	chartNeeds []string
	// endpoints and images are the keys to fill under the chart's endpoints and images.tags, separated by spaces.
	endpoints, images string
	// upstream reads long values, such as policies, from the pinned source. All others are merged over them.
	upstream func(ctx context.Context, env *spec.Env) (config.Values, error)
	// values are merged over the static and the common ones.
	values func(env *spec.Env) (config.Values, error)
	// slowProbes are the containers that the chart would leave unready long after they work, or kill in a slow start.
	slowProbes []container
	// rpcProbes are the containers whose startup probe asks them through the broker.
	rpcProbes []container
	patches   []config.Patch
	// remains tells what down --delete-data leaves on the nodes.
	remains string
	// before and after are the steps on either side of the chart and its Ingresses.
	before, after []spec.Step
}

const (
	// databaseImages and identityImages run the Jobs that most charts share.
	databaseImages = "dep_check db_init db_drop "
	identityImages = databaseImages + "ks_user ks_service ks_endpoints "
	// apiEndpoints are what a service with an API, a database and a broker talks to.
	apiEndpoints = "identity oslo_db oslo_messaging oslo_cache "

	// serviceTimeout leaves room for slow image pulls, migrations and guest image uploads.
	serviceTimeout = 30 * time.Minute
)

func (s service) has(endpoint string) bool {
	return slices.Contains(strings.Fields(s.endpoints), endpoint)
}

// serviceStage is a service's broker, its own first steps, its chart, its Ingresses and its own last steps.
func (c *catalogue) serviceStage(s service) spec.Stage {
	stage := spec.Stage{Name: s.name, Summary: s.summary, Uses: s.uses, Estimate: s.estimate, Timeout: serviceTimeout}
	stage.Remains, stage.KeySecrets = s.remains, KeySecretsOf(s.name)
	for _, implied := range [][2]string{{"oslo_cache", "memcached"}, {"oslo_db", "percona"}, {"identity", "keystone"}} {
		if s.has(implied[0]) && s.name != implied[1] {
			stage.Uses = append(stage.Uses, implied[1])
		}
	}
	if s.trusts {
		stage.Uses = append(stage.Uses, c.ifEnabled("cluster-issuer")...)
	}
	if s.has("oslo_messaging") && c.cfg.RabbitMQ.Existing == nil {
		stage.Uses = append(stage.Uses, "csi")
		stage.Steps = c.brokerSteps(s.name)
	}
	stage.Steps = slices.Concat(stage.Steps, s.before, []spec.Step{c.serviceChart(s)}, c.ingressSteps(s.name), s.after)
	return stage
}

func (c *catalogue) serviceChart(s service) spec.Step {
	chart := &spec.Chart{
		Release: s.name, Namespace: openStackNamespace, Source: source.Atmosphere, Dir: "charts/" + s.name,
		Values: func(ctx context.Context, env *spec.Env) (config.Values, error) {
			return c.serviceValues(ctx, s, env)
		},
		SelfOrderedHooks: true,
	}
	if s.has("oslo_db") {
		chart.MigrationJobs = []string{s.name + "-db-sync"}
	}
	return spec.Step{Name: s.name, Needs: s.chartNeeds, Chart: chart, Patches: append(c.startupProbes(s), s.patches...)}
}

// needing holds a step until the given stages are ready.
func needing(step spec.Step, needs ...string) spec.Step {
	step.Needs = slices.Concat(step.Needs, needs)
	return step
}
