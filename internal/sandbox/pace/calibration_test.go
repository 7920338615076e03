//go:build upstream && pace

package pace_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/wait"
)

// awaited is what Atmosphere's installer waits for before it goes on to the next role.
type awaited int

const (
	nothing awaited = iota
	hooks
	readiness
)

// role is a stage in Atmosphere's order.
type role struct {
	stage   string
	awaited awaited
	// service is awaited beside the hooks.
	service string
	// logged is when the role began in the logged install, in seconds, where the log shows it.
	logged time.Duration
}

func upstreamOrder() []role {
	return []role{
		{stage: "node-labels", awaited: readiness}, {stage: "cilium"}, {stage: "envoy-gateway", awaited: readiness}, {stage: "csi"},
		{stage: "cert-manager", awaited: readiness, logged: 67}, {stage: "cluster-issuer", awaited: readiness},
		{stage: "ingress-nginx", awaited: readiness}, {stage: "rabbitmq-operator"}, {stage: "percona-operator"},
		{stage: "percona", awaited: readiness, logged: 123}, {stage: "valkey"}, {stage: "keycloak", awaited: readiness, logged: 244},
		{stage: "node-feature-discovery"}, {stage: "secretgen", awaited: readiness}, {stage: "kube-prometheus-stack", awaited: readiness},
		{stage: "loki"}, {stage: "vector"}, {stage: "goldpinger"}, {stage: "ipmi-exporter"}, {stage: "smartctl-exporter"}, {stage: "pushgateway"},
		{stage: "memcached"},
		{stage: "keystone", awaited: readiness, logged: 530},
		{stage: "barbican", awaited: hooks, logged: 751},
		{stage: "rook-ceph"}, {stage: "ceph"}, {stage: "object-store", awaited: readiness},
		{stage: "glance", awaited: readiness, logged: 964},
		{stage: "staffeln", awaited: hooks, logged: 1155},
		{stage: "cinder", awaited: hooks, logged: 1177},
		{stage: "placement", awaited: hooks, logged: 1500},
		{stage: "openvswitch"}, {stage: "libvirt"}, {stage: "neutron-coredns"},
		{stage: "nova", awaited: hooks, service: "nova-api", logged: 1662},
		{stage: "neutron", awaited: hooks, service: "neutron-server", logged: 1881},
		{stage: "heat", awaited: hooks, logged: 2104},
		{stage: "octavia", awaited: hooks, logged: 2357},
		{stage: "orc"}, {stage: "cluster-api", awaited: readiness},
		{stage: "magnum", awaited: hooks, logged: 2653},
		{stage: "manila", awaited: hooks, logged: 2936},
		{stage: "horizon", logged: 3269},
	}
}

// TestUpstreamsOrderTakesTheLoggedTime ends where the log does: when Horizon is applied.
func TestUpstreamsOrderTakesTheLoggedTime(t *testing.T) {
	const tolerance = 0.15
	engine, all := allInOne(t, "{existingCeph: {fsid: 00000000-0000-4000-8000-000000000000, monitors: [192.0.2.21], adminKey: ZmFrZQ==}, claims: {driver: local-path}}")
	roles := upstreamOrder()
	times := install(t, engine, serialise(t, engine, all, roles))
	for _, r := range roles {
		if r.logged != 0 {
			t.Logf("%-12s begins at %4.0f s modelled, %4d s logged", r.stage, times.began[r.stage].Seconds(), r.logged)
		}
	}
	last := roles[len(roles)-1]
	if off := times.began[last.stage].Seconds()/float64(last.logged) - 1; math.Abs(off) > tolerance {
		t.Errorf("the model is off by %+.0f%%", 100*off)
	}
}

// serialise makes each stage need what upstream has waited for by then.
func serialise(t *testing.T, engine *stack.Session, all []spec.Stage, roles []role) (serial []spec.Stage) {
	var passed []string
	for _, r := range roles {
		stage := asUpstream(all[slices.IndexFunc(all, func(s spec.Stage) bool { return s.Name == r.stage })])
		stage.Needs = slices.Concat(stage.Needs, passed)
		serial = append(serial, stage)
		switch r.awaited {
		case readiness:
			passed = []string{stage.Name}
		case hooks:
			step := spec.Step{Name: "wait", Wait: hookJobs(t, engine, stage)}
			if r.service != "" {
				step.Wait = append(step.Wait, wait.Service("openstack", r.service))
			}
			serial = append(serial, spec.Stage{Name: stage.Name + "-hooks", Needs: passed, Steps: []spec.Step{step}})
			passed = []string{stage.Name + "-hooks"}
		}
	}
	return serial
}

// asUpstream gives an OpenStack chart serial hooks and its stock probes, and has it wait for its RabbitMQ.
func asUpstream(stage spec.Stage) spec.Stage {
	for i := range stage.Steps {
		step := &stage.Steps[i]
		step.Patches = slices.DeleteFunc(step.Patches, func(patch config.Patch) bool { return strings.Contains(patch.Patch, "startupProbe") })
		if step.Chart != nil && step.Chart.SelfOrderedHooks {
			step.Chart.SelfOrderedHooks, step.AfterReady = false, true
		}
	}
	return stage
}

func hookJobs(t *testing.T, engine *stack.Session, stage spec.Stage) (targets []wait.Target) {
	rendered, err := engine.Render(t.Context(), stage)
	check(t, err)
	for _, step := range rendered {
		for _, object := range step.Objects {
			if object.GetKind() == "Job" && object.GetAnnotations()["helm.sh/hook"] != "" {
				targets = append(targets, wait.Condition("jobs.batch", "openstack", object.GetName(), "Complete"))
			}
		}
	}
	return targets
}
