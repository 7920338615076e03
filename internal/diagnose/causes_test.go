package diagnose

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/internal/redact"
)

func TestAPodsCauseIsNamedOnceForItsReplicas(t *testing.T) {
	exited := func(reason string, ready bool) corev1.ContainerStatus {
		return corev1.ContainerStatus{Ready: ready, RestartCount: 1, LastTerminationState: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 1, Reason: reason}}}
	}
	for _, test := range []struct {
		container corev1.ContainerStatus
		log, want string
	}{
		{exited("Error", true), "Put lease: context deadline exceeded\nleader election lost", "losing its lease while the API server was slow; it has recovered"},
		{exited("Error", true), "leader election lost", "losing its lease; it has recovered"},
		{exited("OOMKilled", false), "", "ran out of memory"},
		{exited("Error", false), "context deadline exceeded", "exited with 1"},
		{corev1.ContainerStatus{Image: "gone", State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff"}}}, "", "cannot pull gone"},
	} {
		pod := Pod{PreviousLogs: map[string]string{"": test.log}, Pod: &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{OwnerReferences: []metav1.OwnerReference{{Name: "owner", Controller: new(true)}}},
			Status:     corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{test.container}},
		}}
		evidence := New(&redact.Redactor{})
		evidence.Pods = []Pod{{Pod: &corev1.Pod{}, Trouble: "waits in init container init"}, pod, pod}
		if causes := evidence.Causes(); len(causes) != 2 || !strings.Contains(causes[0].Summary, test.want) || causes[0].Alike != 1 {
			t.Errorf("want %q first and once, got %+v", test.want, causes)
		}
	}
}

func TestTheLineThatHoldsTheErrorIsQuoted(t *testing.T) {
	for log, want := range map[string]string{
		"+ kubectl apply\nline 9: kubectl: command not found\n+ cleanup\n++ rm -f /tmp/error.yaml": "line 9: kubectl: command not found",
		"panic: nil map\n\ngoroutine 1 [running]:\nmain.main()":                                    "panic: nil map",
		"starting\nthe disk is full\n+ cleanup":                                                    "the disk is full",
		"+ false\n+ exit 1":                                                                        "+ exit 1",
	} {
		exit := &corev1.ContainerStateTerminated{ExitCode: 1, Message: log}
		causes := New(&redact.Redactor{}).died(Pod{}, corev1.ContainerStatus{State: corev1.ContainerState{Terminated: exit}})
		if causes[0].Evidence != want {
			t.Errorf("got %q, want %q", causes[0].Evidence, want)
		}
	}
}
