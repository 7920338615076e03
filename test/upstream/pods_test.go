//go:build upstream

package upstream

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/stages"
)

// podOf returns a workload's or a Job's pod, which is empty for any other object.
func podOf(t *testing.T, object *unstructured.Unstructured) (pod corev1.PodSpec) {
	t.Helper()
	found, _, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "template", "spec")
	if fields, ok := found.(config.Values); ok {
		check(t, runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &pod))
	}
	return pod
}

// awaited lists the Jobs and Services that a pod's init container waits for.
func awaited(pod corev1.PodSpec) (names []string) {
	for _, container := range pod.InitContainers {
		for _, variable := range container.Env {
			if variable.Name == "DEPENDENCY_JOBS" || variable.Name == "DEPENDENCY_SERVICE" {
				names = append(names, strings.Fields(strings.NewReplacer("openstack:", "", ",", " ").Replace(variable.Value))...)
			}
		}
	}
	return names
}

func TestEveryJobWaitsForWhatItNeedsByItself(t *testing.T) {
	const database, identity = "percona-xtradb-haproxy", "keystone-api"
	// What each Job's script calls or reads, by the Job's name without its chart's. "@" is the chart's name.
	needs := map[string][]string{
		"db-init": {database}, "db-sync": {database, "@-db-init"}, "metadefs-load": {"@-db-sync"}, "rabbit-init": {"rabbitmq-@"},
		"ks-service": {identity}, "ks-endpoints": {identity, "@-ks-service"}, "ks-user": {identity}, "domain-ks-user": {identity},
		"bootstrap": {identity}, "domain-manage": {identity}, "create-internal-tenant": {identity},
		"trusts": {identity, "@-ks-user", "@-domain-ks-user"}, "cell-setup": {"@-db-sync", "@-api"},
		// These fill Secrets that exist beforehand, or mount Ceph's key.
		"fernet-setup": nil, "credential-setup": nil, "storage-init": nil, "backup-storage-init": nil,
	}
	more := map[string][]string{
		"keystone-db-sync": {"@-fernet-setup", "@-credential-setup"},
		"cinder-bootstrap": {"@-api"}, "manila-bootstrap": {"@-api"}, "ironic-bootstrap": {"@-api"},
	}
	eachService(t, func(t *testing.T, s stack, stage spec.Stage, _ config.Values) {
		migrations := slices.Clone(serviceChart(stage).MigrationJobs)
		for _, job := range s.objects(t, stage) {
			if job.GetKind() != "Job" {
				continue
			}
			name, waits := job.GetName(), awaited(podOf(t, job))
			migrations = slices.DeleteFunc(migrations, func(migration string) bool { return migration == name })
			wanted, known := needs[strings.TrimPrefix(name, stage.Name+"-")]
			if !known {
				t.Errorf("%s is new: read its script, and list what it needs", name)
			}
			for _, need := range slices.Concat(wanted, more[name]) {
				if need = strings.ReplaceAll(need, "@", stage.Name); !slices.Contains(waits, need) {
					t.Errorf("%s waits for %v, and not for %s", name, waits, need)
				}
			}
		}
		if len(migrations) > 0 {
			t.Errorf("the chart has no migration Job %v", migrations)
		}
	})
}

func TestWhatPodsWaitForComesFromAStageThatTheirsDependsOn(t *testing.T) {
	eachStack(t, func(t *testing.T, s stack) {
		makers, waits := map[string]string{"percona-xtradb-haproxy": "percona"}, map[string][]string{}
		for _, stage := range s.stages {
			if serviceChart(stage) == nil {
				continue
			}
			for _, object := range s.objects(t, stage) {
				if slices.Contains([]string{"Job", "Service", "RabbitmqCluster"}, object.GetKind()) {
					makers[object.GetName()] = stage.Name
				}
				waits[stage.Name] = append(waits[stage.Name], awaited(podOf(t, object))...)
			}
		}
		for stage, names := range waits {
			reached := s.Graph().Reach(stages.Stage.Edges, stage)
			for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
				if !reached[makers[name]] {
					t.Errorf("%s waits for %s of stage %q, to which it has no edge", stage, name, makers[name])
				}
			}
		}
	})
}

func TestEverySlowReadinessProbeHasAQuickStartupProbe(t *testing.T) {
	eachService(t, func(t *testing.T, s stack, stage spec.Stage, _ config.Values) {
		for _, object := range s.objects(t, stage) {
			for _, container := range podOf(t, object).Containers {
				ready, startup := container.ReadinessProbe, container.StartupProbe
				if ready != nil && ready.PeriodSeconds >= 60 && (startup == nil || startup.PeriodSeconds > 10 || ready.InitialDelaySeconds > 0) {
					t.Errorf("%s of %s has the probes %v and %v", container.Name, keyOf(object), startup, ready)
				}
				if ready != nil && startup != nil && ready.Exec != nil && ready.PeriodSeconds < 60 {
					t.Errorf("%s of %s is probed every %d s while it runs", container.Name, keyOf(object), ready.PeriodSeconds)
				}
			}
		}
	})
}

func TestNoAPIIsKilledInASlowStart(t *testing.T) {
	eachService(t, func(t *testing.T, s stack, stage spec.Stage, _ config.Values) {
		for _, object := range s.objects(t, stage) {
			if object.GetName() == "magnum-registry" {
				continue // not Python: it starts at once
			}
			for _, container := range podOf(t, object).Containers {
				alive := container.LivenessProbe
				if alive == nil || alive.Exec != nil || container.StartupProbe != nil {
					continue
				}
				if patience := alive.InitialDelaySeconds + cmp.Or(alive.PeriodSeconds, 10)*cmp.Or(alive.FailureThreshold, 3); patience < 300 {
					t.Errorf("%s of %s has %d s to start", container.Name, keyOf(object), patience)
				}
			}
		}
	})
}

func TestNoStartupProbeWaitsAMinuteForTheBroker(t *testing.T) {
	eachService(t, func(t *testing.T, s stack, stage spec.Stage, _ config.Values) {
		for _, object := range s.objects(t, stage) {
			for _, container := range podOf(t, object).Containers {
				if container.StartupProbe == nil || container.StartupProbe.Exec == nil {
					continue
				}
				command := container.StartupProbe.Exec.Command
				asks := slices.Contains(command, "--service-queue-name") || slices.Contains(command, "--agent-queue-name")
				if asks && !slices.Contains(command, "RPC_PROBE_TIMEOUT=10") {
					t.Errorf("%s of %s starts with the probe %v", container.Name, keyOf(object), command)
				}
			}
		}
	})
}

func TestNovasConductorAndSchedulerWaitForPlacement(t *testing.T) {
	s := loadStack(t, "aio-ovs-rook", "stages: {nova: {values: {manifests: {statefulset_compute_ironic: true}}}}") // it has no probe to patch
	var waiting []string
	for _, object := range s.objects(t, s.Stage("nova")) {
		if slices.Contains(awaited(podOf(t, object)), "placement-api") {
			waiting = append(waiting, object.GetName())
		}
	}
	if slices.Sort(waiting); !slices.Equal(waiting, []string{"nova-conductor", "nova-scheduler"}) {
		t.Errorf("%v wait for Placement", waiting)
	}
}

func TestTheInterfaceGuardRunsFirstInThePodThatAttaches(t *testing.T) {
	for name, stage := range map[string]string{"ha-ovs-none": "neutron", "aio-ovn-existing": "ovn"} {
		s := loadStack(t, name)
		var attaching int
		for _, object := range s.objects(t, s.Stage(stage)) {
			first := podOf(t, object).InitContainers
			if slices.ContainsFunc(first, func(container corev1.Container) bool {
				return slices.Contains(container.Command, "/tmp/neutron-openvswitch-agent-init.sh") ||
					slices.Contains(container.Command, "/tmp/ovn-controller-init.sh")
			}) {
				if attaching++; first[0].Name != "interface-guard" {
					t.Errorf("%s starts with %s", keyOf(object), first[0].Name)
				}
			}
		}
		if attaching == 0 {
			t.Errorf("no pod of %s attaches an interface", stage)
		}
	}
}
