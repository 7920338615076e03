package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func (e *Evidence) podCauses() (causes []Cause) {
	for _, pod := range e.Pods {
		var found []Cause
		for _, container := range pod.containers() {
			found = append(found, cannotStart(container)...)
			found = append(found, e.died(pod, container)...)
		}
		if pod.Trouble != "" && !slices.ContainsFunc(found, func(cause Cause) bool { return cause.rank < recovered }) {
			found = append(found, e.held(pod)...)
		}
		if len(found) > 0 {
			cause := slices.MinFunc(found, func(a, b Cause) int { return cmp.Compare(a.rank, b.rank) })
			cause.owner, cause.Summary = pod.owner(), fmt.Sprintf("Pod %s/%s %s", pod.Namespace, pod.Name, cause.Summary)
			causes = append(causes, cause)
		}
	}
	return causes
}

func cannotStart(container corev1.ContainerStatus) []Cause {
	switch waiting := container.State.Waiting; {
	case waiting == nil:
	case strings.Contains(waiting.Reason, "Image"):
		return []Cause{{rank: brokenPod, Summary: "cannot pull " + container.Image, Evidence: waiting.Message,
			Advice: "Check the name, images.prefix and images.overrides, and that the node reaches the registry."}}
	case strings.HasPrefix(waiting.Reason, "CreateContainer"):
		return []Cause{{
			rank: missingResource, Summary: "cannot create container " + container.Name, Evidence: waiting.Message,
		}}
	}
	return nil
}

// died explains a container's last bad exit, if it had one.
func (e *Evidence) died(pod Pod, container corev1.ContainerStatus) []Cause {
	exit := container.LastTerminationState.Terminated
	log := cmp.Or(pod.PreviousLogs[container.Name], pod.Logs[container.Name])
	if now := container.State.Terminated; now != nil && now.ExitCode != 0 {
		exit, log = now, pod.Logs[container.Name]
	}
	if exit == nil {
		return nil
	}
	log = strings.TrimSpace(cmp.Or(log, exit.Message))
	cause := Cause{rank: brokenPod, Evidence: errorLine(log)}
	lost := lastLineWith(log, "leader election lost", "leaderelection lost", "failed to renew lease")
	slow := lastLineWith(log,
		"context deadline exceeded", "client.timeout exceeded", "request timed out", "tls handshake timeout", "etcdserver:")
	switch {
	case exit.Reason == "OOMKilled":
		cause.Summary = "ran out of memory in container " + container.Name
		cause.Advice = "Raise its limit in the stage's values, or add memory to the node."
	case lost != "" && (slow != "" || e.APIServer.Took > slowAnswer):
		cause.Summary, cause.Evidence = "restarted after losing its lease while the API server was slow", cmp.Or(slow, lost)
		cause.Advice = "It recovers by itself. " +
			"Check the latency of etcd's disk and the controllers' load, or lower --parallel."
		cause.rank = lostLease
	case lost != "":
		cause.Summary, cause.Evidence = "restarted after losing its lease", lost
		cause.Advice = "Check whether the API server was down at that time."
		cause.rank = lostLease
	default:
		cause.Summary = fmt.Sprintf("exited with %d in container %s", exit.ExitCode, container.Name)
		cause.Advice = "Its logs are in the archive, under pods/."
	}
	completed := container.State.Terminated != nil && container.State.Terminated.ExitCode == 0
	if container.Ready || completed {
		// A lost lease takes a controller's webhook down for a while, so it explains a failure even after it has healed.
		cause.Summary += fmt.Sprintf("; it has recovered (restarts: %d)", container.RestartCount)
		if cause.rank != lostLease {
			cause.rank = recovered
		}
	}
	return []Cause{cause}
}

// errorLine is the line near a log's end that says what went wrong.
// A shell's trace does not: it goes on to the exit trap.
func errorLine(log string) string {
	const near = 20
	said := slices.DeleteFunc(strings.Split(log, "\n"), func(line string) bool {
		return strings.HasPrefix(line, "+") && strings.HasPrefix(strings.TrimLeft(line, "+"), " ")
	})
	end := strings.Join(said[max(0, len(said)-near):], "\n")
	return cmp.Or(lastLineWith(end, "error", "exception", "fatal", "panic:", "fail", "cannot", "can't",
		"could not", "unable", "not found", "no such", "unknown", "invalid", "denied", "refused", "timed out"),
		lastLineWith(end, ""), lastLineWith(log, ""))
}

// held explains a pod of which no container has failed.
func (e *Evidence) held(pod Pod) []Cause {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
			return []Cause{{
				rank: missingResource, Summary: "fits on no node", Evidence: condition.Message,
				Advice: "Add capacity, or check the nodes' labels and taints.",
			}}
		}
	}
	if warning := e.lastWarning(pod); warning != "" {
		return []Cause{{rank: missingResource, Summary: "is held up", Evidence: warning}}
	}
	return []Cause{{rank: symptom, Summary: "is not ready", Evidence: pod.Trouble}}
}

func (e *Evidence) lastWarning(object metav1.Object) string {
	for _, event := range slices.Backward(e.Events) {
		// A pod that has a place has left its scheduling warnings behind.
		relevant := event.Type == corev1.EventTypeWarning && event.Reason != "FailedScheduling"
		if event.InvolvedObject.UID == object.GetUID() && relevant {
			return event.Reason + ": " + event.Message
		}
	}
	return ""
}
