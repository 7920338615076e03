package pace_test

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/stackctl/stackctl/internal/sandbox/pace"
)

func TestAContainerIsReadyAtTheFirstProbeAfterItsBoot(t *testing.T) {
	probe := func(delay, period int32) *corev1.Probe {
		return &corev1.Probe{InitialDelaySeconds: delay, PeriodSeconds: period}
	}
	for name, test := range map[string]struct {
		startup, readiness *corev1.Probe
		want               time.Duration
	}{
		"no probe":                      {nil, nil, 20},
		"a long delay":                  {nil, probe(80, 90), 80},
		"a missed first probe":          {nil, probe(15, 60), 75},
		"a short period":                {nil, probe(1, 2), 21},
		"readiness follows the startup": {probe(0, 7), probe(0, 190), 21},
		"but not within its delay":      {probe(0, 7), probe(30, 190), 30},
	} {
		got := pace.UntilReady(&corev1.Container{StartupProbe: test.startup, ReadinessProbe: test.readiness}, 20*time.Second)
		if got != test.want*time.Second {
			t.Errorf("%s: ready after %v, want %d s", name, got, test.want)
		}
	}
}
