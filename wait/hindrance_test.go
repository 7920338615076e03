package wait_test

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/wait"
)

func TestAHeldWorkloadSaysWhatHoldsIt(t *testing.T) {
	late := parse[appsv1.Deployment](t, "status: {conditions: [{type: Progressing, reason: ProgressDeadlineExceeded}]}")
	require(t, "late", wait.RolledOut(late), wait.Pending, "past its progress deadline")
	paused := parse[appsv1.Deployment](t, "{spec: {paused: true}, status: {updatedReplicas: 1, availableReplicas: 1}}")
	require(t, "paused once rolled out", wait.RolledOut(paused), wait.Ready, "")
	for strategy, reason := range map[string]string{
		"type: OnDelete": "OnDelete", "rollingUpdate: {partition: 1}": "the partition 1",
	} {
		set := parse[appsv1.StatefulSet](t, "{spec: {updateStrategy: {"+strategy+"}}, status: {replicas: 1}}")
		require(t, strategy, wait.RolledOut(set), wait.Pending, reason)
		set.Status.ReadyReplicas = 1
		require(t, strategy, wait.RolledOut(set), wait.Ready, reason)
	}
}

func TestAnUnreadyResourceSaysThatItIsPausedOrDegraded(t *testing.T) {
	judge := func(fields string) wait.Status {
		object := parse[unstructured.Unstructured](t, "{apiVersion: a/v1, kind: A, "+fields+"}")
		return wait.Target{Condition: "Ready"}.Judge(object, wait.Applied{})
	}
	for fields, reason := range map[string]string{
		"spec: {paused: true}":                                                       "paused by spec.paused",
		"metadata: {annotations: {example.test/paused: ''}}":                         "paused by example.test/paused",
		"status: {conditions: [{type: Degraded, status: 'True', message: no disk}]}": "Degraded: no disk",
	} {
		require(t, fields, judge(fields), wait.Pending, reason)
	}
	ready := "status: {conditions: [{type: Degraded, status: 'True'}, {type: Ready, status: 'True'}]}"
	require(t, ready, judge(ready), wait.Ready, "")
}
