package world

import (
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Annotations on a pod that steer the simulation. docs/sandbox.md describes them.
const (
	Fail        = "sandbox.stackctl/fail"
	Crashes     = "sandbox.stackctl/crashes"
	RunFor      = "sandbox.stackctl/run-for"
	Hold        = "sandbox.stackctl/hold"
	ListenAfter = "sandbox.stackctl/listen-after"
	Deny        = "sandbox.stackctl/deny"
	ActsAs      = "sandbox.stackctl/acts-as"
)

// Program names what a pod runs: the name of its Deployment, StatefulSet, DaemonSet or Job, unless it acts as another.
func Program(pod *corev1.Pod) string {
	if name := pod.Annotations[ActsAs]; name != "" {
		return name
	}
	owner := metav1.GetControllerOfNoCopy(pod)
	if owner == nil {
		return pod.Name
	}
	return strings.TrimSuffix(owner.Name, "-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey])
}

// IsReady says whether a pod is ready and not being deleted.
func IsReady(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

// Only ready pods are indexed, so a reader wakes for little else than a change of readiness.
func podKeys(pod *corev1.Pod) []string {
	if !IsReady(pod) {
		return nil
	}
	return []string{pod.Namespace, "program/" + Program(pod)}
}

// ReadyPods returns the ready pods of a namespace.
func (w *World) ReadyPods(v *View, namespace string) []*corev1.Pod { return w.Pods.Find(v, namespace) }

// Instances returns the ready pods of a program.
func (w *World) Instances(v *View, program string) []*corev1.Pod {
	return w.Pods.Find(v, "program/"+program)
}

// Runs says whether a simulated program has a ready pod.
func (w *World) Runs(v *View, program string) bool {
	return !slices.Contains(w.Real, program) && len(w.Instances(v, program)) > 0
}

// Env returns the literal value of a container's variable.
func Env(container *corev1.Container, name string) string {
	for _, variable := range slices.Backward(container.Env) {
		if variable.Name == name {
			return variable.Value
		}
	}
	return ""
}
