//go:build upstream

package upstream

import (
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/stages"
	"github.com/stackctl/stackctl/test/rendered"
)

var podOf = rendered.Pod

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
			name, waits := job.GetName(), rendered.Awaited(podOf(t, job))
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
				waits[stage.Name] = append(waits[stage.Name], rendered.Awaited(podOf(t, object))...)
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

func TestEveryContainerHasTimeToStartAndIsReadySoonAfter(t *testing.T) {
	eachService(t, func(t *testing.T, s stack, stage spec.Stage, _ config.Values) {
		rendered.CheckProbes(t, s.objects(t, stage))
	})
}

func TestTheCataloguesCorrectionsReachTheCharts(t *testing.T) {
	rendered.TestCorrections(t, func(t *testing.T, stage, settings string) []*unstructured.Unstructured {
		s := loadStack(t, "aio-ovs-rook", settings)
		return s.objects(t, s.Stage(stage))
	})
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
