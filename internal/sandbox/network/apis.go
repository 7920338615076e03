package network

import (
	"cmp"
	"io"
	"net/http"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/stackctl/stackctl/internal/sandbox/pace"
	"github.com/stackctl/stackctl/internal/sandbox/servers"
	"github.com/stackctl/stackctl/internal/sandbox/world"
)

const cloudNamespace = "openstack"

// apis are the handlers of the programs that have an API of their own.
func (n *Network) apis() map[string]http.Handler {
	cloud := servers.NewOpenStack(n)
	n.cloud = cloud
	return map[string]http.Handler{
		"keycloak":       servers.NewKeycloak(),
		"keystone-api":   cloud.Handler("identity"),
		"glance-api":     cloud.Handler("image"),
		"cinder-api":     cloud.Handler("volume"),
		"nova-api-osapi": cloud.Handler("compute"),
		"neutron-server": cloud.Handler("network"),
	}
}

// isPlainAPI says that a pod serves one of the cloud's APIs that have no handler of their own.
func isPlainAPI(pod *corev1.Pod) bool {
	program := world.Program(pod)
	servesAPI := strings.HasSuffix(program, "-api") || strings.HasPrefix(program, "rook-ceph-rgw")
	return pod.Namespace == cloudNamespace && servesAPI
}

func servePlain(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "simulated\n") }

func (n *Network) paced(api http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		takes := pace.APICall
		if r.Header.Get("Content-Type") == "application/octet-stream" {
			takes = pace.Upload
		}
		if world.Sleep(r.Context(), n.world.Pace.Of(takes)) == nil {
			api.ServeHTTP(w, r)
		}
	})
}

// Registered reads the catalogue from the environment of the Jobs that have filled it.
func (n *Network) Registered() (endpoints []servers.Endpoint) {
	admin := n.world.Secrets.Get(nil, cloudNamespace, "keystone-keystone-admin")
	if admin == nil {
		return nil
	}
	jobs := slices.DeleteFunc(n.world.Jobs.Find(nil, cloudNamespace), func(job *batchv1.Job) bool {
		return job.Status.Succeeded == 0
	})
	slices.SortFunc(jobs, func(a, b *batchv1.Job) int { return cmp.Compare(a.Name, b.Name) })
	region := string(admin.Data["OS_REGION_NAME"])
	for _, job := range jobs {
		for _, container := range job.Spec.Template.Spec.Containers {
			env := func(name string) string { return world.Env(&container, name) }
			if url := env("OS_SERVICE_ENDPOINT"); url != "" {
				endpoints = append(endpoints, servers.Endpoint{
					Name: env("OS_SERVICE_NAME"), Type: env("OS_SERVICE_TYPE"), Interface: env("OS_SVC_ENDPOINT"),
					Region: region, URL: url,
				})
			}
			for _, side := range []string{"internal", "public"} {
				if url := env("OS_BOOTSTRAP_" + strings.ToUpper(side) + "_URL"); url != "" {
					endpoints = append(endpoints, servers.Endpoint{
						Name: "keystone", Type: "identity", Interface: side, Region: region, URL: url,
					})
				}
			}
		}
	}
	return endpoints
}

// NetworkAgentsPending says whether the agents that bring Neutron's availability zone are still starting.
func (n *Network) NetworkAgentsPending() bool {
	const agent = "neutron-dhcp-agent-default"
	return n.Kubelets.Placed(agent) && !n.world.Runs(nil, agent)
}
