// Package pace models how long things take on a real node.
package pace

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// Factor turns modelled time into time on the wall clock.
type Factor float64

// Of returns the wall-clock time for a modelled duration.
func (f Factor) Of(modelled time.Duration) time.Duration {
	return time.Duration(float64(modelled) * float64(f))
}

// OfJob is Of, less what the Job controller's one-second batching adds by not running at the pace.
func (f Factor) OfJob(modelled time.Duration) time.Duration {
	return max(0, f.Of(modelled+time.Second)-time.Second)
}

// UntilReady is the time from a container's start until its probes notice that it has booted.
func UntilReady(container *corev1.Container, boot time.Duration) time.Duration {
	started, readiness := firstSuccess(container.StartupProbe, boot), container.ReadinessProbe
	// When a startup probe passes, the kubelet runs the readiness probe at once, if its delay is over.
	if container.StartupProbe != nil && readiness != nil && readiness.SuccessThreshold <= 1 &&
		time.Duration(readiness.InitialDelaySeconds)*time.Second <= started {
		return started
	}
	return firstSuccess(readiness, started)
}

// firstSuccess assumes a first probe after the initial delay, and one every period from then on.
func firstSuccess(probe *corev1.Probe, healthyFrom time.Duration) time.Duration {
	if probe == nil {
		return healthyFrom
	}
	first := time.Duration(probe.InitialDelaySeconds) * time.Second
	period := time.Duration(cmp.Or(probe.PeriodSeconds, 10)) * time.Second
	failures := (max(0, healthyFrom-first) + period - 1) / period
	return first + (failures+time.Duration(max(0, probe.SuccessThreshold-1)))*period
}
