package manifests

import (
	"slices"

	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/wait"
)

// The waves in which objects are written. Those of one wave go side by side.
const (
	waveDefinitions = iota
	waveSettings
	waveBindings
	waveWorkloads
	waveCustom
	waveWebhooks
	waves
)

func waveOf(ref kube.Ref) int {
	switch {
	case ref.Is("Namespace", "CustomResourceDefinition"):
		return waveDefinitions
	case ref.Is("RoleBinding", "ClusterRoleBinding"):
		return waveBindings
	case ref.Is("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "Job", "CronJob", "Pod"):
		return waveWorkloads
	case ref.Custom():
		return waveCustom
	case ref.Is("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", "APIService"):
		return waveWebhooks
	}
	return waveSettings
}

// Workload reports whether an object runs pods.
func Workload(ref kube.Ref) bool { return waveOf(ref) == waveWorkloads }

// Phases are a step's changes in the order in which they can be made.
type Phases struct {
	// Definitions are namespaces and CRDs. They come before a chart's hooks.
	Definitions []*Change
	Main        []*Change
	// Guarded are custom resources that pass through one of the step's own webhooks.
	Guarded []*Change
	// Guards hold those webhooks.
	Guards []*Change
}

// Split sorts changes into phases.
func Split(changes []*Change) (phases Phases, err error) {
	var objects []Object
	hooks := map[*Change][]wait.Webhook{}
	for _, change := range changes {
		objects = append(objects, change.Wanted)
		if hooks[change], err = wait.WebhooksOf(change.Wanted); err != nil {
			return phases, change.wrap(err)
		}
	}
	defined := DefinedBy(objects)
	for _, change := range changes {
		guarded := false
		for _, guard := range changes {
			if !change.Custom() {
				break
			}
			converts := guard.Defines != nil && guard.Defines.Conversion != nil && guard.Defines.Kind == change.Kind && guard.Defines.Group == change.GVK().Group
			if converts || slices.ContainsFunc(hooks[guard], func(hook wait.Webhook) bool {
				return hook.Intercepts(defined.ResourceOf(change.GVK()), change.Wanted.GetLabels(), nil)
			}) {
				if guarded = true; change.Verb != Keep && !slices.Contains(phases.Guards, guard) {
					phases.Guards = append(phases.Guards, guard)
				}
			}
		}
		switch {
		case guarded:
			phases.Guarded = append(phases.Guarded, change)
		case waveOf(change.Ref) == waveDefinitions:
			phases.Definitions = append(phases.Definitions, change)
		default:
			phases.Main = append(phases.Main, change)
		}
	}
	return phases, nil
}
