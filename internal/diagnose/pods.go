package diagnose

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/wait"
)

const (
	mostLoggedPods = 150
	logLines       = 500
	logsAtOnce     = 8
)

// Pod is a pod that is unready or has restarted.
type Pod struct {
	*corev1.Pod
	// Trouble is empty if it is ready now.
	Trouble string
	// Logs and PreviousLogs are by container.
	Logs, PreviousLogs map[string]string
}

func (p Pod) containers() []corev1.ContainerStatus {
	return slices.Concat(p.Status.InitContainerStatuses, p.Status.ContainerStatuses)
}

func (p Pod) restarted() bool {
	return slices.ContainsFunc(p.containers(), func(container corev1.ContainerStatus) bool {
		return container.RestartCount > 0
	})
}

// owner is the same for the replicas of one workload and the attempts of one Job.
func (p Pod) owner() string {
	if controller := metav1.GetControllerOf(p.Pod); controller != nil {
		return p.Namespace + "/" + controller.Kind + "/" + controller.Name
	}
	return p.Namespace + "/" + p.Name
}

// troubled lists those that have restarted first: they are causes more often than those that only wait.
func troubled(all []corev1.Pod) []Pod {
	succeeded := map[string]bool{}
	for i := range all {
		if all[i].Status.Phase == corev1.PodSucceeded {
			succeeded[Pod{Pod: &all[i]}.owner()] = true
		}
	}
	var restarted, waiting []Pod
	for i := range all {
		pod := Pod{
			Pod: &all[i], Trouble: wait.PodStatus(&all[i], all[i].Spec).Reason,
			Logs: map[string]string{}, PreviousLogs: map[string]string{},
		}
		switch phase := pod.Status.Phase; {
		case phase == corev1.PodSucceeded, phase == corev1.PodFailed && succeeded[pod.owner()]:
		case pod.restarted(), phase == corev1.PodFailed:
			restarted = append(restarted, pod)
		case pod.Trouble != "":
			waiting = append(waiting, pod)
		}
	}
	return append(restarted, waiting...)
}

func (e *Evidence) readLogs(ctx context.Context, client *kube.Client) {
	if len(e.Pods) > mostLoggedPods {
		e.Missed("logs", fmt.Errorf("read for %d of %d pods", mostLoggedPods, len(e.Pods)))
	}
	var reading errgroup.Group
	reading.SetLimit(logsAtOnce)
	for _, pod := range e.Pods[:min(len(e.Pods), mostLoggedPods)] {
		reading.Go(func() error {
			read := func(into map[string]string, container string, previous bool) {
				text, err := client.LogTail(ctx, pod.Namespace, pod.Name, container, logLines, previous)
				if e.Missed(fmt.Sprintf("a log of %s/%s, container %s", pod.Namespace, pod.Name, container), err); err == nil {
					into[container] = text
				}
			}
			for _, container := range pod.containers() {
				if container.State.Waiting == nil || container.LastTerminationState.Terminated != nil {
					read(pod.Logs, container.Name, false)
				}
				if container.RestartCount > 0 {
					read(pod.PreviousLogs, container.Name, true)
				}
			}
			return nil
		})
	}
	_ = reading.Wait()
}
