package kubelet

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/internal/sandbox/world"
)

// publishAfter spares the API server the states that a pod only passes through.
const publishAfter = time.Second

func newPod(k *Kubelets, n *node, object *corev1.Pod, address string) *pod {
	reason := "ContainerCreating"
	if len(object.Spec.InitContainers) > 0 {
		reason = "PodInitializing"
	}
	notStarted := func(containers []corev1.Container) (statuses []corev1.ContainerStatus) {
		for _, c := range containers {
			statuses = append(statuses, corev1.ContainerStatus{Name: c.Name, Image: c.Image, State: waiting(reason, "")})
		}
		return statuses
	}
	return &pod{
		kubelets: k, world: k.world, node: n, object: object, address: address, logs: map[string][]string{},
		status: corev1.PodStatus{
			Phase: corev1.PodPending, HostIP: n.address, StartTime: new(metav1.Now()), QOSClass: object.Status.QOSClass,
			Conditions:            slices.Clone(object.Status.Conditions),
			InitContainerStatuses: notStarted(object.Spec.InitContainers),
			ContainerStatuses:     notStarted(object.Spec.Containers),
		},
	}
}

func waiting(reason, message string) corev1.ContainerState {
	return corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}}
}

func running() corev1.ContainerState {
	return corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.Now()}}
}

func exited(status *corev1.ContainerStatus, code int32) corev1.ContainerState {
	state := &corev1.ContainerStateTerminated{ExitCode: code, Reason: "Completed", FinishedAt: metav1.Now()}
	if code != 0 {
		state.Reason = "Error"
	}
	if status.State.Running != nil {
		state.StartedAt = status.State.Running.StartedAt
	}
	return corev1.ContainerState{Terminated: state}
}

func (p *pod) firstContainer() *corev1.ContainerStatus {
	if len(p.status.InitContainerStatuses) > 0 {
		return &p.status.InitContainerStatuses[0]
	}
	return &p.status.ContainerStatuses[0]
}

func (p *pod) set(status *corev1.ContainerStatus, state corev1.ContainerState) {
	status.State, status.Started = state, new(state.Running != nil)
	if p.unpublished == nil {
		p.unpublished = time.After(publishAfter)
	}
}

func (p *pod) finish(ctx context.Context, phase corev1.PodPhase, code int32) error {
	for i := range p.status.ContainerStatuses {
		status := &p.status.ContainerStatuses[i]
		p.set(status, exited(status, code))
	}
	p.status.Phase = phase
	return p.publish(ctx)
}

func (p *pod) publishReady(ctx context.Context, ready bool) error {
	for i := range p.status.ContainerStatuses {
		p.status.ContainerStatuses[i].Ready = ready
	}
	return p.publish(ctx)
}

func (p *pod) publish(ctx context.Context) error {
	p.unpublished = nil
	p.setCondition(corev1.PodInitialized, p.status.InitContainerStatuses, "ContainersNotInitialized", "incomplete")
	p.setCondition(corev1.ContainersReady, p.status.ContainerStatuses, "ContainersNotReady", "unready")
	p.setCondition(corev1.PodReady, p.status.ContainerStatuses, "ContainersNotReady", "unready")
	p.sendWarning(ctx)
	return p.world.Until(ctx, func(v *world.View) (bool, error) {
		current := p.world.Pods.Current(v, p.object)
		if current == nil {
			return true, nil
		}
		update := *current
		update.Status = p.status
		_, err := p.world.Core.CoreV1().Pods(update.Namespace).UpdateStatus(ctx, &update, metav1.UpdateOptions{})
		return true, err
	})
}

func (p *pod) setCondition(
	kind corev1.PodConditionType, containers []corev1.ContainerStatus, reason, adjective string,
) {
	condition := corev1.PodCondition{Type: kind, Status: corev1.ConditionTrue, LastTransitionTime: metav1.Now()}
	var unready []string
	for _, c := range containers {
		if !c.Ready {
			unready = append(unready, c.Name)
		}
	}
	if len(unready) > 0 {
		condition.Status, condition.Reason = corev1.ConditionFalse, reason
		condition.Message = fmt.Sprintf("containers with %s status: %v", adjective, unready)
	}
	if p.status.Phase == corev1.PodSucceeded {
		condition.Reason, condition.Message = "PodCompleted", ""
	}
	i := slices.IndexFunc(p.status.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind })
	if i < 0 {
		p.status.Conditions = append(p.status.Conditions, condition)
		return
	}
	if p.status.Conditions[i].Status == condition.Status {
		condition.LastTransitionTime = p.status.Conditions[i].LastTransitionTime
	}
	p.status.Conditions[i] = condition
}

// sendWarning gives up on an error, as a kubelet does with events.
func (p *pod) sendWarning(ctx context.Context) {
	if p.warning == nil {
		return
	}
	_, _ = p.world.Core.CoreV1().Events(p.object.Namespace).Create(ctx, &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{GenerateName: p.object.Name + "."},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: "v1", Kind: "Pod", Namespace: p.object.Namespace, Name: p.object.Name, UID: p.object.UID,
		},
		Type: corev1.EventTypeWarning, Reason: p.warning.event, Message: p.warning.message,
		Source: corev1.EventSource{Component: "kubelet", Host: p.node.name},
		Count:  1, FirstTimestamp: metav1.Now(), LastTimestamp: metav1.Now(),
	}, metav1.CreateOptions{})
	p.warning = nil
}
