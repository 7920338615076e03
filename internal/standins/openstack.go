package standins

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

const afterRelease = "post-install,post-upgrade"

// withOpenStackJobs adds the few hook Jobs that a service's pods must wait for. As in the real charts, they
// start only once Helm has applied those pods, so waiting for the release to be ready would never end.
func (s standIn) withOpenStackJobs() standIn {
	var jobs []workload
	calls := []string{"memcached"}
	if s.Database {
		database := ownService("oslo_db", "percona-xtradb-haproxy")
		jobs = append(jobs, workload{Name: s.Name + "-db-sync", Kind: "Job", Hook: afterRelease, Calls: []string{database}})
		calls = append(calls, database)
	}
	if s.Broker {
		calls = append(calls, ownService("oslo_messaging", "rabbitmq-"+s.Name))
	}
	for i, entry := range s.Catalogue {
		words := strings.Fields(entry)
		jobs = append(jobs, workload{
			Name: s.Name + "-ks-endpoints" + strings.Repeat("-more", i), Kind: "Job", Hook: afterRelease, Image: "ks_endpoints",
			Calls: []string{"keystone-api"},
			Env: map[string]string{
				"OS_SERVICE_NAME": words[0], "OS_SERVICE_TYPE": words[1], "OS_SVC_ENDPOINT": "internal",
				"OS_SERVICE_ENDPOINT": "http://" + strings.Replace(words[2], ":", ".openstack.svc.cluster.local:", 1),
			},
		})
	}
	workloads := slices.Clone(s.Workloads)
	for i := range workloads {
		if w := &workloads[i]; w.Kind != "Job" {
			w.Secrets = append([]string{s.Name + "-etc"}, w.Secrets...)
			for _, job := range jobs {
				w.Jobs = append(slices.Clone(w.Jobs), job.Name)
			}
			if s.Database {
				w.Calls = slices.Concat(calls, w.Calls)
			}
		}
	}
	s.Workloads = append(jobs, workloads...)
	return s
}

// ownService is the Service if the endpoint points at it, and nothing if the server is outside the cluster.
func ownService(endpoint, service string) string {
	return fmt.Sprintf("{{ if eq %s `%s` }}%[2]s{{ end }}", valueOr("endpoints."+endpoint+".hosts.default", "``"), service)
}

// toldCalls are each a Service if the values list its endpoint among the workload's dependencies, and else nothing.
func (s standIn) toldCalls(w workload) (calls []string) {
	listed := valueOr("dependencies.static."+s.component(w)+".services", "list")
	for _, endpoint := range slices.Sorted(maps.Keys(w.CallsIfTold)) {
		calls = append(calls, fmt.Sprintf("{{ range %s }}{{ if eq .service `%s` }}%s{{ end }}{{ end }}",
			listed, endpoint, w.CallsIfTold[endpoint]))
	}
	return calls
}

// entrypoint is the init container that holds a pod back, as kubernetes-entrypoint does.
func (s standIn) entrypoint(w workload) fields {
	variables := map[string]string{
		"DEPENDENCY_JOBS":    strings.Join(w.Jobs, ","),
		"DEPENDENCY_SERVICE": strings.Join(slices.Concat(w.Calls, s.toldCalls(w)), ","),
	}
	if application, component, ok := strings.Cut(w.Beside, "/"); ok {
		variables["DEPENDENCY_POD_JSON"] = fmt.Sprintf(
			`[{"requireSameNode": true, "labels": {"application": %q, "component": %q}}]`, application, component)
	}
	return withoutEmpty(fields{
		"name": "init", "image": "stand-in.invalid/kubernetes-entrypoint", "env": environment(variables),
	})
}
