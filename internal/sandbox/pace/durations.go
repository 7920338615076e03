package pace

import (
	"path"
	"time"
)

// The durations in this file are fitted to the gaps between events in a logged install of Atmosphere on one node.
// The log shows whole charts, so how a chart's time divides among its Jobs is an estimate.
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
	// APICall is one request to OpenStack or Keycloak, and Upload one guest image on its way into Glance.
	APICall = 300 * time.Millisecond
	Upload  = 20 * time.Second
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
	rules := []rule{
		{"nova*", 30}, {"neutron*", 25}, {"ceph*", 25},
		{"percona-xtradb-cluster[:@]*", 20}, {"keycloak*", 20}, {"libvirt*", 20},
	}
	largeImages := []string{
		"cilium", "keystone", "heat", "barbican", "glance", "cinder", "placement",
		"octavia", "magnum", "manila", "horizon", "designate", "ironic",
	}
	for _, large := range largeImages {
		rules = append(rules, rule{large + "[:@]*", 15})
	}
	return lookUp(path.Base(image), append(rules, rule{"*", 5}))
}

// Boot is the time from the start of a server's containers until it could pass a probe.
func Boot(program string) time.Duration {
	return lookUp(program, []rule{
		{"keycloak", 115},
		{"percona-xtradb-pxc", 60},
		{"rabbitmq-*-server", 25},
		// No logged install ran Ceph under Rook: these three are estimates.
		{"rook-ceph-mon", 30}, {"rook-ceph-mgr", 20}, {"rook-ceph-osd", 60},
		{"horizon", 40},
		{"keystone-api", 20}, {"nova-*", 20}, {"neutron-*server", 20},
		{"neutron-*-agent-*", 15}, {"cinder-*", 15}, {"manila-*", 15},
		{"octavia-*", 15}, {"magnum-*", 15}, {"heat-*", 15}, {"*-api", 15},
		{"cilium", 10},
		{"*", 5},
	})
}

// Job is the time that a Job's containers run.
func Job(name string) time.Duration {
	return lookUp(name, []rule{
		{"*-db-init", 3},
		{"manila-db-sync", 110}, {"neutron-db-sync", 45},
		{"nova-db-sync", 25}, {"keystone-db-sync", 25}, {"horizon-db-sync", 25},
		{"staffeln-db-sync", 4}, {"*-db-sync", 10},
		{"*-rabbit-init", 4},
		{"*-ks-service", 12}, {"*-ks-endpoints", 23}, {"*-ks-user", 33},
		{"*-storage-init", 12},
		{"cinder-create-internal-tenant", 30}, {"cinder-bootstrap", 45}, {"heat-trusts", 40},
		{"*-bootstrap", 20}, {"nova-cell-setup", 20},
		{"keystone-*", 7}, {"glance-metadefs-load", 8},
		{"*", 3},
	})
}
