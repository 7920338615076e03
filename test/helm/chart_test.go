package helm

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/stackctl/stackctl/test/harness"
)

// objects has one ConfigMap, app, that changes in every run and so shows in the audit log where the hooks stand.
const objects = `
apiVersion: v1
kind: ConfigMap
metadata: {name: app}
data:
  edition: "{{ .Values.edition }}"
  release: "{{ .Release.Revision }} {{ .Release.IsInstall }} {{ .Release.IsUpgrade }} {{ .Release.Service }}"
  kubernetes: "{{ .Capabilities.KubeVersion.Minor }} {{ .Capabilities.APIVersions.Has "batch/v1/Job" }}"
  packaged: "{{ .Capabilities.APIVersions.Has (print .Release.Namespace ".test/v1/Packaged") }}"
  late: "{{ .Capabilities.APIVersions.Has (print .Release.Namespace ".test/v1/Late") }}"
  found: "{{ dig "data" "word" "nothing" (lookup "v1" "ConfigMap" .Release.Namespace "outside") }}"
---apiVersion: v1
kind: List
items: []
---apiVersion: {{ .Release.Namespace }}.test/v1
kind: Packaged
metadata: {name: packaged}
---
apiVersion: v1
kind: List
items:
- {apiVersion: v1, kind: ConfigMap, metadata: {name: "only-in-{{ .Values.edition }}"}}
`

type hook struct {
	kind, name     string
	events         []string
	weight         int
	policy         string
	generated      bool
	failsOnRequest bool
}

const (
	beforeCreation = "before-hook-creation"
	onSuccess      = "hook-succeeded"
	onFailure      = "hook-failed"
)

// generateHooks gives every chart each event, kind and delete policy, in combinations that the seed chooses.
func generateHooks(random *rand.Rand) (hooks []hook) {
	events := deck(random, "pre-install", "post-install", "pre-upgrade", "post-upgrade",
		"pre-rollback", "post-rollback", "pre-delete", "post-delete", "test")
	// Jobs and pods take time, so there are few.
	kinds := deck(random, "Job", "Pod", "Pod", "ConfigMap", "ConfigMap", "ConfigMap", "ConfigMap", "ConfigMap",
		"Secret", "Secret", "Secret", "Secret", "ServiceAccount", "ServiceAccount", "ServiceAccount", "ServiceAccount")
	policies := deck(random, "", beforeCreation, onSuccess, onFailure, beforeCreation+","+onSuccess,
		beforeCreation+", "+onFailure, onSuccess+","+onFailure, beforeCreation+","+onSuccess+","+onFailure)
	for _, number := range random.Perm(16) {
		one := hook{kind: kinds(), name: fmt.Sprint("hook-", number), weight: random.IntN(4)*5 - 5, policy: policies()}
		one.events = slices.Compact([]string{events(), events()})
		if one.policy == onFailure {
			// Nothing would ever delete its object, so it can run only once.
			one.events = []string{pick(random, "pre-install", "post-install", "pre-rollback", "post-delete")}
		}
		hooks = append(hooks, one)
	}
	// Helm cannot delete a hook that has no name, so this one has a policy that never applies.
	generated := hook{
		kind: pick(random, "Pod", "ConfigMap"), name: generatedName, generated: true, policy: onFailure,
		events: []string{pick(random, "pre-install", "post-install"), pick(random, "pre-upgrade", "post-upgrade")},
	}
	failing := hook{kind: pick(random, "Job", "Pod"), name: "hook-failing", failsOnRequest: true}
	failing.weight = random.IntN(7)
	failing.events = []string{pick(random, "pre-upgrade", "post-upgrade")}
	failing.policy = pick(random, "", beforeCreation+","+onFailure, beforeCreation+","+onSuccess,
		onSuccess+","+onFailure)
	return append(hooks, generated, failing)
}

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

// deck deals every card once before it repeats any.
func deck(random *rand.Rand, cards ...string) func() string {
	var left []int
	return func() string {
		if len(left) == 0 {
			left = random.Perm(len(cards))
		}
		card := cards[left[0]]
		left = left[1:]
		return card
	}
}

func (h hook) template() string {
	name, annotations := "name", ""
	if h.generated {
		name = "generateName"
	}
	if h.policy != "" {
		annotations = "    helm.sh/hook-delete-policy: " + h.policy + "\n"
	}
	failure := ""
	if h.failsOnRequest {
		failure = "{{ if .Values.fail }}sandbox.stackctl/fail: asked to{{ end }}"
	}
	const pod = "spec: {restartPolicy: Never, containers: [{name: a, image: example.test/a}]}"
	body := map[string]string{
		"ConfigMap": `data: {edition: "{{ .Values.edition }}"}`,
		"Secret":    `stringData: {edition: "{{ .Values.edition }}"}`,
		"Pod":       "    " + failure + "\n" + pod,
		"Job":       "spec: {backoffLimit: 0, template: {metadata: {annotations: { " + failure + " }}, " + pod + "}}",
	}
	version := "v1"
	if h.kind == "Job" {
		version = "batch/v1"
	}
	return fmt.Sprintf(`---
apiVersion: %s
kind: %s
metadata:
  %s: %s
  annotations:
    helm.sh/hook: %s
    helm.sh/hook-weight: "%d"
%s%s
`, version, h.kind, name, h.name, strings.Join(h.events, ","), h.weight, annotations, body[h.kind])
}

func writeGenerated(site *harness.Site, namespace string, hooks []hook) {
	writeChart(site, namespace, objects)
	site.Write(namespace+"/crds/packaged.yaml", crd("Packaged", namespace))
	site.Write(namespace+"/templates/crd.yaml", crd("Templated", namespace))
	var text string
	for _, one := range hooks {
		text += one.template()
	}
	site.Write(namespace+"/templates/hooks.yaml", text)
}
