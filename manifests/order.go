package manifests

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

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

// wave holds a token back for its account: Kubernetes deletes one that comes first.
func (c *Change) wave() int {
	if c.Is("Secret") && c.Wanted.Object["type"] == string(corev1.SecretTypeServiceAccountToken) {
		return waveBindings
	}
	return waveOf(c.Ref)
}

// Workload reports whether an object runs pods.
func Workload(ref kube.Ref) bool { return waveOf(ref) == waveWorkloads }

// phases are a step's changes in the order in which they can be made.
type phases struct {
	// definitions are namespaces and CRDs. They come before a chart's hooks.
	definitions []*Change
	main        []*Change
	// guarded are custom resources that pass through one of the step's own webhooks, which guards hold.
	guarded, guards []*Change
}

func phasesOf(changes []*Change) (sorted phases, err error) {
	var objects []Object
	webhooks := map[*Change][]wait.Webhook{}
	for _, change := range changes {
		objects = append(objects, change.Wanted)
		if webhooks[change], err = wait.WebhooksOf(change.Wanted); err != nil {
			return sorted, change.wrap(err)
		}
	}
	defined := DefinedBy(objects)
	for _, change := range changes {
		var guards []*Change
		if change.Custom() {
			guards = slices.DeleteFunc(slices.Clone(changes), func(guard *Change) bool {
				return !guard.converts(change) && !slices.ContainsFunc(webhooks[guard], func(webhook wait.Webhook) bool {
					return webhook.Intercepts(defined.ResourceOf(change.GVK()), change.Wanted.GetLabels(), nil)
				})
			})
		}
		switch {
		case len(guards) > 0:
			sorted.guarded = append(sorted.guarded, change)
		case change.wave() == waveDefinitions:
			sorted.definitions = append(sorted.definitions, change)
		default:
			sorted.main = append(sorted.main, change)
		}
		for _, guard := range guards {
			if change.Verb != Keep && !slices.Contains(sorted.guards, guard) {
				sorted.guards = append(sorted.guards, guard)
			}
		}
	}
	return sorted, nil
}

func (c *Change) converts(other *Change) bool {
	kind := c.Defines
	return kind != nil && kind.Conversion != nil && kind.Covers(other.Ref)
}
