package rendered

import (
	"cmp"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// CheckProbes checks that each container of an OpenStack-Helm chart has time to start, and is ready soon after.
func CheckProbes(t *testing.T, objects []*unstructured.Unstructured) {
	t.Helper()
	for _, object := range objects {
		for _, container := range Pod(t, object).Containers {
			complain := func(fault string) { t.Errorf("%s of %s %s", container.Name, object.GetName(), fault) }
			if readyLate(container) {
				complain("has a slow readiness probe and no quick startup probe")
			}
			if probedOften(container) {
				complain("runs its startup command more than once a minute while it works")
			}
			// The registry is not Python: it starts at once.
			if killedEarly(container) && object.GetName() != "magnum-registry" {
				complain("has under five minutes to start")
			}
			if waitsForBroker(container) {
				complain("has a startup probe that waits a minute for the broker")
			}
		}
	}
}

func readyLate(container corev1.Container) bool {
	ready, startup := container.ReadinessProbe, container.StartupProbe
	if ready == nil || ready.PeriodSeconds < 60 {
		return false
	}
	return startup == nil || startup.PeriodSeconds > 10 || ready.InitialDelaySeconds > 0
}

func probedOften(container corev1.Container) bool {
	ready := container.ReadinessProbe
	return ready != nil && container.StartupProbe != nil && ready.Exec != nil && ready.PeriodSeconds < 60
}

func killedEarly(container corev1.Container) bool {
	alive := container.LivenessProbe
	if alive == nil || alive.Exec != nil || container.StartupProbe != nil {
		return false
	}
	return alive.InitialDelaySeconds+cmp.Or(alive.PeriodSeconds, 10)*cmp.Or(alive.FailureThreshold, 3) < 300
}

func waitsForBroker(container corev1.Container) bool {
	if container.StartupProbe == nil || container.StartupProbe.Exec == nil {
		return false
	}
	command := container.StartupProbe.Exec.Command
	asks := slices.Contains(command, "--service-queue-name") || slices.Contains(command, "--agent-queue-name")
	return asks && !slices.Contains(command, "RPC_PROBE_TIMEOUT=10")
}
