package e2e

import (
	"fmt"
	"strings"
	"testing"
)

func TestAStallIsTracedToItsRoot(t *testing.T) {
	site := newSite(t, working)
	object := func(kind, name, spec, annotations, podSpec string) string {
		version := "apps/v1"
		if kind == "Job" {
			version, podSpec = "batch/v1", podSpec+"restartPolicy: Never, "
		} else {
			spec += "selector: {matchLabels: {app: " + name + "}}, "
		}
		return fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {name: %s, namespace: default}, "+
			"spec: {%stemplate: {metadata: {labels: {app: %[3]s}, annotations: {%[5]s}}, "+
			"spec: {%[6]scontainers: [{name: app, image: 'example.test/app:1'}]}}}}\n",
			version, kind, name, spec, annotations, podSpec)
	}
	service := func(name string) string {
		return fmt.Sprintf("---\n{apiVersion: v1, kind: Service, metadata: {name: %s, namespace: default}, "+
			"spec: {selector: {app: %[1]s}, ports: [port: 80]}}\n", name)
	}
	waits := func(variable, value string) string {
		return "initContainers: [{name: init, image: 'example.test/entrypoint:1', " +
			"env: [{name: DEPENDENCY_" + variable + ", value: '" + value + "'}]}], "
	}
	waiter := func(name, variable, value string) string { return object("Job", name, "", "", waits(variable, value)) }
	crash := `sandbox.stackctl/fail: "FATAL: no such role` + strings.Repeat(`\ncleaning up`, 30) + `"`

	site.Create(service("nobody") + service("paused") + service("none") + service("crashing") +
		object("Deployment", "paused", "paused: true, ", "", "") +
		object("Deployment", "none", "replicas: 0, ", "", "") +
		object("Deployment", "crashing", "", crash, "") +
		object("Job", "suspended", "suspend: true, ", "", "") +
		object("Job", "accountless", "", "", "serviceAccountName: lost, ") +
		object("DaemonSet", "agent", "", "", "nodeSelector: {role: network}, "))
	site.Write("m/all.yaml", waiter("a", "SERVICE", "nobody,paused,absent")+waiter("b", "SERVICE", "none,crashing")+
		waiter("c", "JOBS", "suspended,accountless,never")+
		waiter("d", "POD_JSON", `[{"labels":{"app":"agent"},"requireSameNode":true}]`)+
		object("Deployment", "circle", "", "", waits("SERVICE", "circle"))+service("circle"))
	ownStages(site, "  app: {manifests: ./m}")
	site.Stalls("up",
		"selects no pod: none in namespace default has the labels app=nobody",
		"selects Deployment default/paused: 0 of 1 pods updated; it is paused",
		"Service default/absent: does not exist",
		"Deployment default/none: is scaled to 0",
		"| FATAL: no such role",
		"Job default/suspended: has not completed; it is suspended",
		`serviceaccount "lost" not found`,
		"Job default/never: does not exist",
		"DaemonSet default/agent makes them only on nodes with the labels role=network",
		"they wait for each other")
}
