package wait_test

import (
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/stackctl/stackctl/wait"
)

func parse[T any](t *testing.T, text string) *T {
	t.Helper()
	var object T
	if err := yaml.UnmarshalStrict([]byte(text), &object); err != nil {
		t.Fatal(err)
	}
	return &object
}

func require(t *testing.T, about string, got wait.Status, state wait.State, reason string) {
	t.Helper()
	if got.State != state || !strings.Contains(got.Reason, reason) {
		t.Errorf("%s\ngot state %d (%s), want %d (%s)", about, got.State, got.Reason, state, reason)
	}
}

func TestAWorkloadIsReadyOnceItsCurrentGenerationIsRolledOut(t *testing.T) {
	deployment := func(status string) metav1.Object {
		return parse[appsv1.Deployment](t, "{metadata: {generation: 2}, spec: {replicas: 2}, status: {"+status+"}}")
	}
	for reason, object := range map[string]metav1.Object{
		"has not seen generation 2": deployment("observedGeneration: 1, replicas: 2, updatedReplicas: 2, availableReplicas: 2"),
		"1 of 2 pods updated":       deployment("observedGeneration: 2, replicas: 2, updatedReplicas: 1, availableReplicas: 2"),
		"1 old pods remain":         deployment("observedGeneration: 2, replicas: 3, updatedReplicas: 2, availableReplicas: 2"),
		"1 of 2 pods ready":         deployment("observedGeneration: 2, replicas: 2, updatedReplicas: 2, availableReplicas: 1"),
		"exceeded quota":            deployment("conditions: [{type: ReplicaFailure, status: 'True', message: exceeded quota}]"),
		"0 of 1 pods ready":         parse[appsv1.DaemonSet](t, "status: {desiredNumberScheduled: 1, updatedNumberScheduled: 1}"),
		"0 of 1 pods updated":       parse[appsv1.StatefulSet](t, "status: {replicas: 1, readyReplicas: 1}"),
	} {
		require(t, reason, wait.RolledOut(object), wait.Pending, reason)
	}
	for about, object := range map[string]metav1.Object{
		"rolled out":        deployment("observedGeneration: 2, replicas: 2, updatedReplicas: 2, availableReplicas: 2"),
		"no pod is desired": parse[appsv1.DaemonSet](t, "{metadata: {generation: 1}, status: {observedGeneration: 1}}"),
		"updated by hand":   parse[appsv1.StatefulSet](t, "{spec: {updateStrategy: {type: OnDelete}}, status: {replicas: 1, readyReplicas: 1}}"),
		"partitioned":       parse[appsv1.StatefulSet](t, "{spec: {replicas: 3, updateStrategy: {rollingUpdate: {partition: 2}}}, status: {replicas: 3, readyReplicas: 3, updatedReplicas: 1}}"),
	} {
		require(t, about, wait.RolledOut(object), wait.Ready, "")
	}
}

func TestAConditionCountsOnlyAtTheCurrentGeneration(t *testing.T) {
	for status, reason := range map[string]string{
		"{conditions: [{type: Ready, status: 'True'}]}":                                                "",
		"{conditions: [{type: Ready, status: 'True', observedGeneration: 2}]}":                         "",
		"{conditions: [{type: Ready, status: 'True', observedGeneration: 1}]}":                         "from before generation 2",
		"{observedGeneration: 1, conditions: [{type: Ready, status: 'True'}]}":                         "has not seen generation 2",
		"{conditions: [{type: Ready, status: 'True'}, {type: Ready, status: 'False', message: lost}]}": "is False: lost",
		"{}": "no condition Ready",
	} {
		object := parse[unstructured.Unstructured](t, "{apiVersion: a/v1, kind: A, metadata: {generation: 2}, status: "+status+"}")
		state := map[bool]wait.State{true: wait.Ready, false: wait.Pending}[reason == ""]
		require(t, status, wait.Target{Condition: "Ready"}.Judge(object, wait.Applied{}), state, reason)
	}
}

func TestOnlyAHopelessPodFails(t *testing.T) {
	for state, want := range map[string]wait.State{
		"ready: true, restartCount: 1, state: {running: {}}":                                wait.Ready,
		"state: {waiting: {reason: CrashLoopBackOff}}":                                      wait.Pending,
		"state: {waiting: {reason: ErrImagePull, message: 429 Too Many Requests}}":          wait.Pending,
		"state: {waiting: {reason: ErrImagePull, message: i/o timeout}}":                    wait.Pending,
		"state: {waiting: {reason: CreateContainerConfigError, message: secret not found}}": wait.Pending,
		"state: {waiting: {reason: ErrImagePull, message: 'app:1: not found'}}":             wait.Failed,
		"state: {waiting: {reason: InvalidImageName}}":                                      wait.Failed,
	} {
		pod := parse[corev1.Pod](t, "{spec: {containers: [{name: app, image: 'app:1'}]}, status: {phase: Running, containerStatuses: [{name: app, "+state+"}]}}")
		require(t, state, wait.PodStatus(pod, pod.Spec), want, "")
		if want == wait.Failed {
			fixed := corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: "app:2"}}}
			require(t, "an old pod of a fixed workload: "+state, wait.PodStatus(pod, fixed), wait.Pending, "")
		}
	}
}

func TestEveryCrashingContainerIsNamed(t *testing.T) {
	const crashed = "restartCount: 3, lastState: {terminated: {exitCode: 1}}"
	pod := parse[corev1.Pod](t, `status: {phase: Running, containerStatuses: [
  {name: slow, state: {running: {}}},
  {name: compute, state: {running: {}}, `+crashed+`},
  {name: ssh, state: {waiting: {reason: CrashLoopBackOff}}, `+crashed+`}]}`)
	require(t, "two of three crash", wait.PodStatus(pod, pod.Spec), wait.Pending,
		"container compute has restarted 3 times, last after exit code 1; container ssh: CrashLoopBackOff")
}

func TestOnlyARefusalOfTheSpecFails(t *testing.T) {
	for _, c := range []struct {
		group, status, reason string
		state                 wait.State
	}{
		{"a", "state: error, message: ['Error: the object has been modified']", "reports: Error: the object has", wait.Pending},
		{"a", "state: error, message: ['Error: check safe defaults: size']", "refuses it: Error: check", wait.Failed},
		{"a", "state: error, message: ['Error: validate cr: no image']", "refuses it: Error: validate", wait.Failed},
		{"a", "conditions: [{type: ReconcileSuccess, status: 'False', message: conflict}]", "reports: conflict", wait.Pending},
		{"a", "conditions: [{type: ReconcileSuccess, status: 'False', message: Cluster Scale down not supported}]", "Scale down", wait.Failed},
		{"a", "observedGeneration: 1, conditions: [{type: Ready, status: 'False', message: no quota}]", "no quota", wait.Pending},
		{"ceph.rook.io", "conditions: [{type: Progressing, status: 'False', message: too few nodes}]", "too few nodes", wait.Pending},
		{"ceph.rook.io", "phase: Failure", "rook-ceph-operator", wait.Pending},
	} {
		object := parse[unstructured.Unstructured](t, "{apiVersion: "+c.group+"/v1, kind: A, metadata: {generation: 2}, status: {"+c.status+"}}")
		require(t, c.status, wait.Target{Condition: "Ready"}.Judge(object, wait.Applied{}), c.state, c.reason)
	}
}
