package pace

import (
	"path"
	"time"
)

// What every pod goes through.
const (
	// PodSetUp covers volumes and the network namespace.
	PodSetUp = 2 * time.Second
	// InitContainer is one init container that has nothing to wait for.
	InitContainer = time.Second
	// DependencyPoll is half the interval at which kubernetes-entrypoint looks.
	DependencyPoll = time.Second
	Termination    = 2 * time.Second
	// Listen is the time from a pod's readiness until calls through its Service reach it.
	Listen    = 2 * time.Second
	Provision = 4 * time.Second
	// Reaction is an operator's time for a new or changed resource.
	Reaction = time.Second
)

// ParallelPulls is how many images a node pulls at a time.
const ParallelPulls = 5

type rule struct {
	pattern string
	seconds int
}

func lookUp(name string, rules []rule) time.Duration {
	for _, r := range rules {
		if matched, _ := path.Match(r.pattern, name); matched {
			return time.Duration(r.seconds) * time.Second
		}
	}
	return 0
}

// Pull is the time for a node's first pull of an image.
func Pull(image string) time.Duration {
	return lookUp(path.Base(image), []rule{{"*", 5}})
}

// Boot is the time from the start of a server's containers until it could pass a probe.
func Boot(program string) time.Duration {
	return lookUp(program, []rule{{"*", 5}})
}

// Job is the time that a Job's containers run.
func Job(name string) time.Duration {
	return lookUp(name, []rule{{"*", 5}})
}
