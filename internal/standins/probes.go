package standins

// probeHabits are the ways in which OpenStack-Helm's charts probe a container.
func probeHabits() map[string]fields {
	every := func(seconds int, command ...string) fields {
		return fields{"exec": fields{"command": command}, "periodSeconds": seconds}
	}
	port := fields{"tcpSocket": fields{"port": 80}}
	return map[string]fields{
		"":     {"readinessProbe": every(10, "true")},
		"none": {},
		// It stays unready long after it works.
		"rare": {"readinessProbe": every(60, "true")},
		// The same, and the probe asks through the broker.
		"broker": {"readinessProbe": every(90, "true", "--service-queue-name")},
		// It is killed unless it listens within half a minute.
		"strict": {"readinessProbe": port, "livenessProbe": port},
	}
}

// probesOf names the habit for the container at a place in the pod.
func (w workload) probesOf(container int) string {
	if container == 0 && w.Containers > 1 {
		return ""
	}
	return w.Probes
}
